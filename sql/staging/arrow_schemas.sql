-- One row per Parquet file that has an Arrow schema.
SELECT file_name, value
FROM parquet_kv_metadata({{ paths | map("exact_path") | list | literal }})
WHERE key = 'ARROW:schema'::BLOB
