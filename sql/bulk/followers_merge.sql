{% from "method/next/2_chances.sql" import strongest_pairs with context %}
-- Stores the best followers of some songs, which have one list for each range of candidates.
INSERT INTO {{ store }}.followers
WITH found AS (
    SELECT song_key AS heard_key, other_key AS song_key, strength
    FROM {{ table }} AS split
    WHERE split.song_key BETWEEN {{ songs[0] }} AND {{ songs[-1] }}
)

SELECT heard_key, place, song_key, strength
FROM (
    {{ strongest_pairs("found", "strength") | indent }}
)
ORDER BY heard_key, place;
