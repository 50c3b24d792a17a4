-- One row for each temporary table and view of this connection, in an order that can be replayed.
SELECT name, sql, is_table
FROM (
    SELECT table_name AS name, sql, true AS is_table, table_oid AS made
    FROM duckdb_tables()
    WHERE temporary
    UNION ALL
    SELECT view_name, sql, false, view_oid
    FROM duckdb_views()
    WHERE temporary AND NOT internal AND sql <> ''
)
ORDER BY is_table DESC, made;
