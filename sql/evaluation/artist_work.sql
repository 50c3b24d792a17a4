-- One row: how many other songs the artists of the first askers have, summed over those askers.
SELECT coalesce(sum(songs - 1), 0)
FROM (
    SELECT DISTINCT asker, artist_key
    FROM known_plays
    JOIN {{ store }}.catalogue USING (song_key)
    WHERE asker < {{ users }}
)
JOIN (SELECT artist_key, count(*) AS songs FROM {{ store }}.catalogue GROUP BY artist_key)
    USING (artist_key)
