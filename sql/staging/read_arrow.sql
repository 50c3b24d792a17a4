-- One row per row of an Arrow stream. The || keeps DuckDB 1.5 from handing filters on text to
-- pyarrow, which cannot apply them to the strings of Polars.
SELECT
{% for name, type in fields %}
    {{ name | identifier }}{{ " || ''" if type == "VARCHAR" }} AS {{ name | identifier }},
{% endfor %}
FROM {{ view | identifier }}
