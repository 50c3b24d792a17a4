{# A template as a macro that the DuckDB shell can call. Options are constants by the time a call is
   bound, so a refused one stops it before the question is planned. #}
{% macro refusing(refusals) %}
{% for condition, message in refusals %}
    WHEN {{ condition | literal }} THEN error({{ message | literal }})
{% endfor %}
{% endmacro %}
CREATE OR REPLACE MACRO {{ name }}({{ parameters | join(", ") }}) AS TABLE
WITH
{% if outer is defined and outer %}
-- These arguments can be columns of the caller's, so they are read where none of ours is in sight.
songrec_given AS MATERIALIZED (
    SELECT {% for parameter, value in outer.items() %}{{ value }} AS songrec_{{ parameter }}, {% endfor +%}
{% if late_refusals %}
    WHERE CASE {{ refusing(late_refusals) }} ELSE true END
{% endif %}
),

{% endif %}
songrec_answer AS (
{{ query }}
)

{% if optional_columns is defined and optional_columns %}
SELECT COLUMNS(lambda songrec_column: CASE songrec_column
{% for column, is_shown in optional_columns.items() %}
    WHEN '{{ column }}' THEN {{ is_shown }}
{% endfor %}
    ELSE true
END)
{% endif %}
FROM query_table(CASE
{{ refusing(refusals | default([])) }}
    -- Needing a parameter here lets the macro be saved before those that it calls.
    WHEN {{ "typeof(%s) <> ''" % parameters[-1].split()[0] if parameters[1:] else "true" }} THEN 'songrec_answer'
END);
