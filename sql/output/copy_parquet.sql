-- Writes one Parquet row per result row, in order.
COPY (SELECT {{ values }} FROM {{ source }})
TO {{ path }}
(FORMAT parquet, USE_TMP_FILE false)
