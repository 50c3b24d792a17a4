-- One row per limit that the reader of a DuckDB file takes over from the store's connection.
SELECT name, value
FROM duckdb_settings()
WHERE name IN ('threads', 'memory_limit', 'autoinstall_known_extensions')
