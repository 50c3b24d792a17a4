-- If the database has a foreign key, all its tables in the order they were made, so that a
-- referenced table comes first. Otherwise no rows.
SELECT schema_name, table_name
FROM duckdb_tables()
WHERE database_name = '{{ source }}' AND EXISTS (
    FROM duckdb_constraints()
    WHERE database_name = '{{ source }}' AND constraint_type = 'FOREIGN KEY'
)
ORDER BY table_oid
