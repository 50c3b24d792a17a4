-- One row per song of a finished tier: a similarity that all its final neighbours reach.
SELECT song_key, floor
FROM read_parquet({{ parts | map("exact_path") | list | literal }}, hive_partitioning = false)
WHERE other_key = song_key
