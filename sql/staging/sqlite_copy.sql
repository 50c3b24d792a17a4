-- Copies the rows of a SQLite query to Parquet, as text, through DuckDB's sqlite extension.
-- SQLite does not check that text is UTF-8, and the extension hands it over as it is.
{% from "staging/sqlite_cell.sql" import as_text %}
{% set cells %}
SELECT
{% for column in columns | map("identifier") %}
    {{ as_text(column) }} AS {{ column }}{{ "," if not loop.last }}
{% endfor %}
FROM (
{{ query }}
)
{% endset %}
ATTACH {{ path | literal }} AS {{ catalog | identifier }} (TYPE sqlite, READ_ONLY);

COPY (
    SELECT
{% for column in columns | map("identifier") %}
        coalesce(try(decode(encode({{ column }}))), encode({{ column }})::VARCHAR)
            AS {{ column }}{{ "," if not loop.last }}
{% endfor %}
    FROM sqlite_query({{ catalog | literal }}, {{ cells | literal }})
) TO {{ copy | literal }} (FORMAT parquet, COMPRESSION uncompressed);
