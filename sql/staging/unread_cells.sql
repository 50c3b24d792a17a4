-- One row per field of one source that has numbers which could not be read: how many, and one of them.
{% for field in ("year", "duration") %}
SELECT '{{ field }}' AS field, count(*) AS cells, min(unread_{{ field }}) AS example
FROM temp.staged_tracks
WHERE source_number = {{ number }} AND unread_{{ field }} IS NOT NULL
HAVING count(*) > 0
{{ "UNION ALL" if not loop.last }}
{% endfor %}
