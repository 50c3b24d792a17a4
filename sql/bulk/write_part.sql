COPY (
{{ query }}
) TO {{ path | literal }} (FORMAT parquet)
