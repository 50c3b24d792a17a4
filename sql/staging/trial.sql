-- One row. Reads every column of a file, to learn whether DuckDB can.
SELECT bool_or(is_filler)
FROM (
{{ scan }}
)
