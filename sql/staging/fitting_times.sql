-- One row: how many times there are and, for each spelling, how many it reads and how many of
-- those are at midnight.
{% from "staging/times.sql" import HAS_TIME, played_at %}
SELECT
    count(*),
{% for formats in spellings %}
    count(read_{{ loop.index }}), count(*) FILTER (read_{{ loop.index }}::TIME = '00:00'),
{% endfor %}
FROM (
    SELECT
{% for formats in spellings %}
        {{ played_at(formats) }} AS read_{{ loop.index }},
{% endfor %}
    FROM (
{% if rows %}
        SELECT time FROM ({{ rows }}) WHERE NOT is_filler
{% else %}
        SELECT unnest({{ texts | list | literal }}::VARCHAR[]) AS time
{% endif %}
    )
    WHERE {{ HAS_TIME }}
)
