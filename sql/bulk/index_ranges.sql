-- Ranges of songs whose kept pairs can be ranked in memory.
WITH counted AS (
    SELECT song_key, count(*) AS kept
    FROM read_parquet({{ parts | map("exact_path") | list | literal }}, hive_partitioning = false)
    GROUP BY song_key
)

SELECT min(song_key), max(song_key)
FROM (
    SELECT song_key, sum(kept) OVER (ORDER BY song_key) // {{ rows }} AS range_number FROM counted
)
GROUP BY range_number
ORDER BY range_number
