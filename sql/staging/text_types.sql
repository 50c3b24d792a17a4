-- One row: for each field of one source, a bit for each of the types that its values are spelt as.
-- The last bit is for any other text.
SELECT
{% for field in fields %}
    coalesce(bit_or(CASE
{% for pattern in types.values() %}
        WHEN regexp_full_match({{ field }}, {{ pattern | literal }}) THEN {{ 2 ** loop.index0 }}
{% endfor %}
        WHEN {{ field }} IS NOT NULL THEN {{ 2 ** (types | length) }}
    END), 0),
{% endfor %}
FROM (
    FROM temp.staged_tracks
    WHERE NOT from_listens AND source_number = {{ number }}
    {{ "LIMIT %d" % limit if limit }}
)
