{# A template is rendered with a question's values, or with a saved macro's parameters. These three
   serve both. Given a value they write only what applies. Given a parameter they write every
   alternative, and DuckDB keeps one when it binds the call. #}

{# The expression in `cases` for an option's value. #}
{% macro choose(option, cases) -%}
{% if option is not sql %}{{ cases[option] }}{% else -%}
CASE {{ option }}{% for value, text in cases.items() %} WHEN '{{ value }}' THEN {{ text }}{% endfor %} END
{%- endif %}
{%- endmacro %}

{# One of two expressions. #}
{% macro case(condition, yes, no) -%}
{% if condition is sql %}CASE WHEN {{ condition }} THEN {{ yes }} ELSE {{ no }} END{% else %}{{ yes if condition else no }}{% endif %}
{%- endmacro %}

{# A query whose text depends on a condition, which the block receives as true or false. #}
{% macro depending_on(condition) -%}
{% if condition is sql %}
WITH songrec_yes AS ({{ caller(true) }}), songrec_no AS ({{ caller(false) }})
FROM query_table(CASE WHEN {{ condition }} THEN 'songrec_yes' ELSE 'songrec_no' END)
{% else %}{{ caller(condition) }}{% endif %}
{%- endmacro %}
