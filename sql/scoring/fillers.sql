-- For askers with fewer than n songs above zero: enough of the most-listened other songs.
skipped AS (
    SELECT user_key, song_key
    FROM (FROM hidden UNION ALL SELECT user_key, song_key FROM scored)
    WHERE user_key IN (SELECT user_key FROM cuts WHERE cut IS NULL)
),

depths AS (
    SELECT user_key, n + count(song_key) AS depth
    FROM cuts
    LEFT JOIN skipped USING (user_key)
    WHERE cut IS NULL
    GROUP BY user_key
),

fillers AS (
    SELECT user_key, song_key, listeners, popularity_rank, artist_group, 0 AS total
    FROM allowed
    JOIN depths ON place <= depth
    ANTI JOIN skipped USING (user_key, song_key)
),
