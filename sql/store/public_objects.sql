-- One row per table, view and table macro in the main schema. A macro comes with its overloads.
SELECT 'TABLE' AS kind, table_name AS name, comment, NULL AS overloads
FROM duckdb_tables()
WHERE database_name = current_database() AND schema_name = 'main'
UNION ALL
SELECT 'VIEW', view_name, comment, NULL
FROM duckdb_views()
WHERE database_name = current_database() AND schema_name = 'main' AND NOT internal
UNION ALL
SELECT 'MACRO TABLE', function_name, any_value(comment), list((parameters, macro_definition))
FROM duckdb_functions()
WHERE database_name = current_database() AND schema_name = 'main'
    AND function_type = 'table_macro' AND NOT internal
GROUP BY function_name
