{% from "method/filters.sql" import candidates with context %}
-- One row per key, in order: the song's place in the tie rule, or -1 if the filters rule it out, and
-- a number for its artist.
SELECT
    coalesce(popularity_rank, -1)::INTEGER,
    ({{ "dense_rank() OVER (ORDER BY artist_group) - 1" if filters.max_per_artist else 0 }})::UINTEGER
FROM range({{ width }})
LEFT JOIN (
    {{ candidates() | indent }}
) ON song_key = range
ORDER BY range
