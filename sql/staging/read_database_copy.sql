-- One row per row that was copied out of a database.
FROM read_parquet({{ path | exact_path | literal }}, hive_partitioning = false)
