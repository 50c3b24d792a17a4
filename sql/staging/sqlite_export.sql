-- SQLite: one row per row of a table, as a JSON array of text. SQLite builds that much faster
-- than Python makes an object for each cell.
SELECT json_array(
{% for column in columns %}
    CAST({{ column | identifier }} AS TEXT){{ "," if not loop.last }}
{% endfor %}
)
FROM {{ table | identifier }}
