-- One row per JSON object, with the wanted values as text. A place is a key, then the keys inside it.
SELECT
{% for position, place in places.items() %}
    {{ place[0] | identifier }}
{%- for key in place[1:] %} ->> {{ ("/" ~ key | replace("~", "~0") | replace("/", "~1")) | literal }}{% endfor %}
    AS column_{{ position }},
{% endfor %}
FROM read_json(
    {{ path | exact_path | literal }},
    format = {{ ("array" if is_array else "newline_delimited") | literal }},
    records = true,
    compression = 'uncompressed',
    hive_partitioning = false,
    columns = {
{% for key in places.values() | map("first") | unique(case_sensitive=true) %}
        {{ key | identifier }}: 'VARCHAR'{{ "," if not loop.last }}
{% endfor %}
    }
)
