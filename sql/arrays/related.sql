{% from "method/filters.sql" import RELATED_BY with context %}
-- One row per key, in order: a number that the songs share which this filter relates, or 0.
SELECT coalesce(number, 0)::UINTEGER
FROM range({{ state.sizes.song_keys }})
LEFT JOIN (
    SELECT song_key, dense_rank() OVER (ORDER BY {{ RELATED_BY[filter] | join(", ") }}) AS number
    FROM {{ store }}.catalogue WHERE {{ RELATED_BY[filter] | join(" IS NOT NULL AND ") }} IS NOT NULL
) ON song_key = range
ORDER BY range
