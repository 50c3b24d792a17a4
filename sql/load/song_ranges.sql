-- Ranges of song keys that hold about `rows` incoming rows each.
WITH running AS (
    SELECT song_key, (sum(row_count) OVER (ORDER BY song_key) - 1) // {{ rows }} AS range_number
    FROM incoming_songs
)

SELECT min(song_key), max(song_key) FROM running GROUP BY range_number ORDER BY range_number
