-- One row if the store has a table or a view of this name.
FROM information_schema.tables
WHERE table_catalog = 'store' AND table_schema = 'main' AND lower(table_name) = {{ name | literal }}
