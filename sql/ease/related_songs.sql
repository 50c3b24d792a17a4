-- One row per song, by its sum of shared / (listeners * listeners) ^ exponent over ease_songs,
-- highest first. The divisor has a factor for each song, so the sum takes one weight per listener.
WITH listener_weights AS (
    SELECT user_key, sum(pow(listeners, -{{ exponent }})) AS weight
    FROM {{ store }}.listens
    JOIN ease_songs USING (song_key)
    JOIN {{ store }}.song_counts USING (song_key)
    GROUP BY user_key
),

sums AS (
    SELECT song_key, sum(weight) AS weight
    FROM (
        SELECT unnest(song_keys) AS song_key, weight
        FROM {{ store }}.histories
        JOIN listener_weights USING (user_key)
    )
    GROUP BY song_key
)

SELECT popularity_rank - 1 AS place
FROM {{ store }}.song_counts
LEFT JOIN sums USING (song_key)
ORDER BY round(weight / pow(listeners, {{ exponent }}), 8) DESC NULLS LAST, popularity_rank
