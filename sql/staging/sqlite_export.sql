-- SQLite: one row per row of a query, as a JSON array of text. SQLite builds that much faster
-- than Python makes an object for each cell. A function takes few arguments, so join several.
{% from "staging/sqlite_cell.sql" import as_text %}
SELECT
{% for some in columns | map("identifier") | batch(100) %}
    {{ "|| ',' || ltrim(" if not loop.first }}{{ "rtrim(" if not loop.last }}json_array(
{% for column in some %}
        {{ as_text(column) }}{{ "," if not loop.last }}
{% endfor %}
    ){{ ", ']')" if not loop.last }}{{ ", '[')" if not loop.first }}
{% endfor %}
FROM (
{{ query }}
)
