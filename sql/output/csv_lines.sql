-- One row per result row: its line of CSV.
SELECT concat({{ fields }}) AS line
FROM {{ source }}
