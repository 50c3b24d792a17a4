-- One row per file that DuckDB has opened since its FileSystem log was turned on.
SELECT DISTINCT message ->> 'path' AS path
FROM system.main.duckdb_logs()
WHERE type = 'FileSystem' AND contains(message, '"op":"OPEN"')
