{% from "method/other_terms.sql" import boosted with context %}
-- One row per song key, in order: a number for its artist, or -1, and what the song gains from a
-- heard song of that artist.
WITH one_song_each AS (
    SELECT row_number() OVER (ORDER BY artist_key) - 1 AS asker, min(song_key) AS song_key, 1 AS weight
    FROM {{ store }}.catalogue
    WHERE artist_key IS NOT NULL
    GROUP BY artist_key
)

SELECT coalesce(asker, -1)::INTEGER, coalesce(similarity, 0)::DOUBLE
FROM range({{ state.sizes.song_keys }})
LEFT JOIN (
    {{ boosted("one_song_each", amount | literal, "false") | indent }}
) ON song_key = range
ORDER BY range
