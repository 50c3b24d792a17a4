-- One row per row of a Parquet, JSON, SQLite or DataFrame input, with the wanted columns as text.
-- A numeric play count stays a number. A whole float is written 7, not 7.0: pandas turns
-- integer ids into floats as soon as one is missing. A list or a record is written as JSON.
SELECT
{% for name, position in columns.items() %}
{% if position is none %}
    NULL::VARCHAR
{% else %}
{% set column, type = fields[position][0] | identifier, fields[position][1] %}
{% if name == "plays" and type.endswith(("INT", "INTEGER", "FLOAT", "DOUBLE", "BOOLEAN")) %}
    input.{{ column }}
{% elif type in ("FLOAT", "DOUBLE") %}
    CASE
        WHEN isnan(input.{{ column }}) THEN NULL
        WHEN input.{{ column }} = trunc(input.{{ column }}) AND abs(input.{{ column }}) < 1e38
            THEN input.{{ column }}::HUGEINT::VARCHAR
        ELSE input.{{ column }}::VARCHAR
    END
{% elif position in nested %}
    to_json(input.{{ column }})::VARCHAR
{% elif type == "BLOB" %}
    coalesce(try(decode(input.{{ column }})), input.{{ column }}::VARCHAR)
{% else %}
    input.{{ column }}::VARCHAR
{% endif %}
{% endif %}
        AS {{ name | identifier }},
{% endfor %}
    false AS is_filler
FROM {{ view | identifier if view is defined else "(\n" ~ relation ~ "\n)" }} AS input
