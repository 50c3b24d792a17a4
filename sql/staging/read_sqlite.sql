-- One row per row of a table in an attached SQLite file.
-- SQLite does not check that text is UTF-8, and the extension hands it over as it is.
SELECT
{% for column in columns | map("identifier") %}
    decode(encode({{ column }}), 'replace') AS {{ column }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ catalog | identifier }}.{{ table | identifier }}
