-- One row per row that sqlite_export.sql wrote, under the names of the SQLite columns.
SELECT
{% for column in columns %}
    cells[{{ loop.index }}] AS {{ column | identifier }}{{ "," if not loop.last }}
{% endfor %}
FROM read_json(
    {{ path | exact_path | literal }},
    format = 'newline_delimited',
    records = false,
    hive_partitioning = false,
    columns = {cells: 'VARCHAR[]'}
)
