-- One row per JSON object, with the wanted keys as text.
-- A line that is no object gives a row of NULLs, which the checks then report with its line.
FROM read_json(
    {{ path | exact_path | literal }},
    format = {{ ("array" if is_array else "newline_delimited") | literal }},
    records = true,
    ignore_errors = {{ (not is_array) | literal }},
    compression = 'uncompressed',
    hive_partitioning = false,
    columns = {
{% for key in keys %}
        {{ key | identifier }}: 'VARCHAR'{{ "," if not loop.last }}
{% endfor %}
    }
)
