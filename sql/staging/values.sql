{# Whether text holds more than spaces. Text from '!' up does, which spares most rows the trim. #}
{% macro is_filled(column) -%}
    CASE WHEN {{ column }} >= '!' THEN true ELSE coalesce(trim({{ column }}) <> '', false) END
{%- endmacro %}
