{# Whether text holds more than spaces. Text from '!' up does, which spares most rows the trim. #}
{% macro is_filled(column) -%}
    CASE WHEN {{ column }} >= '!' THEN true ELSE coalesce(trim({{ column }}) <> '', false) END
{%- endmacro %}


{# Text without the apostrophe that output/csv_text.sql puts before a formula. #}
{% macro unguarded(column) -%}
    CASE
        -- Nearly every value is settled here, by its first byte: ( comes just after the apostrophe.
        WHEN {{ column }} >= '(' THEN {{ column }}
        WHEN regexp_matches({{ column }}, '(?s)^''+[\pZ\pC]*[-=+@－＝＋＠].')
            AND NOT regexp_full_match({{ column }}, '''+[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?')
            THEN {{ column }}[2:]
        ELSE {{ column }}
    END
{%- endmacro %}
