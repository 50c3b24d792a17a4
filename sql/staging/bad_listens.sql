-- One row: how many rows of an input are bad, and the first few of them.
SELECT
    count(*) AS bad_rows,
    min_by((row_number, problem, plays::VARCHAR), row_number, {{ examples }}) AS first_bad_rows
FROM (
{{ checked }}
)
WHERE problem IS NOT NULL
