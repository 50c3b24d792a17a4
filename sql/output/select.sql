-- One row per result row, with the given expressions over its columns.
SELECT {{ values }}
FROM {{ source }}
