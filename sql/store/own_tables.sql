-- The tables that someone other than songrec-sql made in the store.
SELECT if(schema_name = 'main', '', schema_name || '.') || table_name AS name
FROM duckdb_tables()
WHERE database_name = current_database()
    AND schema_name <> '{{ store }}' AND name <> 'songrec_store'
ORDER BY name
