-- Adds the listens in `changes` to the listener counts, or with sign -1 takes them away.
CREATE OR REPLACE TABLE {{ store }}.song_counts AS
WITH counted AS (
    SELECT song_key, listeners FROM {{ store }}.song_counts
    UNION ALL
    SELECT song_key, {{ sign }} * count(*) FROM {{ changes }} GROUP BY song_key
),

summed AS (
    SELECT song_key, sum(listeners)::INTEGER AS listeners FROM counted GROUP BY song_key
)

SELECT
    song_key,
    listeners,
    row_number() OVER (ORDER BY listeners DESC, song_id)::INTEGER AS popularity_rank
FROM summed
JOIN {{ store }}.catalogue USING (song_key)
WHERE listeners > 0
ORDER BY song_key;
