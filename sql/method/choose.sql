{# The SQL for an option's value. Given a parameter instead, a CASE, of which DuckDB keeps one
   branch. `cases` must have exactly the `declared` values. #}
{% macro choose(option, declared, cases) -%}
{% set cases = cases | covering(declared) %}
{% if option in cases %}{{ cases[option] }}{% else -%}
CASE {{ option }}
{% for value, sql in cases.items() %}
    WHEN '{{ value }}' THEN {{ sql }}
{% endfor %}
END
{%- endif %}
{%- endmacro %}
