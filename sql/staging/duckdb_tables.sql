-- One row per table or view of a DuckDB file.
SELECT table_catalog, table_schema, table_name
FROM information_schema.tables
WHERE table_catalog = current_database()
ORDER BY table_schema, table_name
