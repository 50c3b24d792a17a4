-- SQLite: one row per column of each table and view in the file.
SELECT tables.name, columns.name
FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns
WHERE tables.type IN ('table', 'view') AND tables.name NOT LIKE 'sqlite^_%' ESCAPE '^'
ORDER BY tables.name, columns.cid
