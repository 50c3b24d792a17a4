-- One row: a fingerprint of the rows of a query, in whatever order they come.
SELECT concat_ws('-', count(*), sum(hash(input::VARCHAR)))
FROM (
{{ relation }}
) AS input
