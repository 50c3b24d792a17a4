-- One row if a query can reach a table or a view by this name alone.
FROM information_schema.tables
WHERE table_catalog IN ('temp', 'memory', 'store') AND table_schema = 'main'
    AND lower(table_name) = lower({{ name | literal }})
