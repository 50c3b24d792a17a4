-- One row per private macro, which may be another release's: the statement that removes it.
SELECT DISTINCT format(
    'DROP MACRO {} {{ store }}."{}"', CASE function_type WHEN 'table_macro' THEN 'TABLE' ELSE '' END, function_name
)
FROM duckdb_functions()
WHERE database_name = current_database() AND schema_name = '{{ store }}'
