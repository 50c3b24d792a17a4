-- One row: for each spelling, whether it reads every time. NULL if there are none.
{% from "staging/times.sql" import HAS_TIME, played_at %}
SELECT
{% for formats in spellings %}
    bool_and({{ played_at(formats) }} IS NOT NULL){{ "," if not loop.last }}
{% endfor %}
FROM (
{% if rows %}
    SELECT time FROM ({{ rows }}) WHERE NOT is_filler
{% else %}
    SELECT unnest({{ texts | list | literal }}::VARCHAR[]) AS time
{% endif %}
)
WHERE {{ HAS_TIME }}
