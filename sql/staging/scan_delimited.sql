-- One row per row of a separated text file, with the wanted columns as text.
-- Nothing is left to auto-detection, which turns 007 into 7 and joins rows at a stray quote.
{% from "staging/values.sql" import unguarded %}
{% set key = columns.values() | reject("none") | max %}
SELECT
{% for name, position in columns.items() %}
{% if position is none %}
    NULL::VARCHAR AS {{ name | identifier }},
{% elif header and separator == "," and name != "plays" %}
    {{ unguarded("column_" ~ position) }} AS {{ name | identifier }},
{% else %}
    column_{{ position }} AS {{ name | identifier }},
{% endif %}
{% endfor %}
    CASE
        -- Nearly every row is settled here, by the first bytes of one value.
        WHEN column_{{ key }} >= '!'
            {{- " AND column_%d <> %s" % (key, header[key] | literal) if header }} THEN false
{% if header %}
        -- The header, which files joined end to end repeat, perhaps after a byte-order mark.
        WHEN coalesce(column_0, '') IN {{ [header[0], "\ufeff" ~ header[0]] | literal }}
{% for name in header[1:] %}
            AND coalesce(column_{{ loop.index }}, '') = {{ name | literal }}
{% endfor %}
            THEN true
{% endif %}
        ELSE trim(concat(
{% for position in range(width) %}
            column_{{ position }}{{ "," if not loop.last }}
{% endfor %}
        ), ' ' || chr(9)) = ''
    END AS is_filler
FROM read_csv(
    {{ path | exact_path | literal }},
    auto_detect = false,
    strict_mode = true,
    header = false,
    delim = {{ separator | literal }},
    quote = {{ quote | literal }},
    escape = {{ quote | literal }},
    max_line_size = {{ max_line }},
    buffer_size = 16000000,
    compression = 'none',
    hive_partitioning = false,
    columns = {
{% for position in range(width) %}
        column_{{ position }}: 'VARCHAR'{{ "," if not loop.last }}
{% endfor %}
    }
)
