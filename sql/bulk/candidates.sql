{% from "method/filters.sql" import candidates with context %}
-- One row per song key, in order: its place in the tie rule, or -1 if the filters rule it out, and
-- a number for its artist.
SELECT
    coalesce(popularity_rank, -1)::INTEGER,
    ({{ "dense_rank() OVER (ORDER BY artist_group) - 1" if filters.max_per_artist else 0 }})::INTEGER
FROM range({{ state.sizes.song_keys }})
LEFT JOIN (
    {{ candidates() | indent }}
) ON song_key = range
ORDER BY range
