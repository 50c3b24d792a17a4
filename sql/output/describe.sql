-- One row per result column, starting with its name and type. The query is planned, not run.
DESCRIBE SELECT * FROM {{ source }}
