-- One row per table, in the order they were made, so that a referenced table comes first: its
-- columns with their defaults, and its foreign keys to itself, as pairs of column and key.
WITH table_columns AS (
    SELECT table_oid, list([column_name, column_default] ORDER BY column_index) AS defaults
    FROM duckdb_columns()
    WHERE database_name = current_database()
    GROUP BY table_oid
),

self_links AS (
    SELECT table_oid, list(list_zip(constraint_column_names, referenced_column_names)) AS links
    FROM duckdb_constraints()
    WHERE database_name = current_database() AND lower(referenced_table) = lower(table_name)
    GROUP BY table_oid
)

SELECT schema_name, table_name, defaults, links
FROM duckdb_tables()
JOIN table_columns USING (table_oid)
LEFT JOIN self_links USING (table_oid)
WHERE database_name = current_database()
ORDER BY table_oid
