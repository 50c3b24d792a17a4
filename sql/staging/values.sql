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


{# Seconds, from a number of them or of milliseconds, or from 3:20, 1:03:20 or an interval. #}
{% macro as_seconds(text, in_milliseconds=false) -%}
    coalesce(
        try_cast({{ text }} AS DOUBLE){{ " / 1000" if in_milliseconds }},
        epoch(try_cast(regexp_replace({{ text }}, '^\s*(\d+):(\d\d(\.\d+)?)\s*$', '\1 minutes \2 seconds') AS INTERVAL))
    )
{%- endmacro %}
