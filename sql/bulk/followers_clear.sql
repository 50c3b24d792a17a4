-- A new table, since in memory the room of deleted rows is not given back.
CREATE OR REPLACE {{ "TEMP" if is_temporary }} TABLE {{ table }} AS FROM {{ store }}.followers LIMIT 0;
