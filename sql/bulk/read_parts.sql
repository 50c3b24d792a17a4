FROM read_parquet({{ parts | map("exact_path") | list | literal }}, hive_partitioning = false)
