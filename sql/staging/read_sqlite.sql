-- One row per row of a table in an attached SQLite file.
FROM {{ catalog | identifier }}.{{ table | identifier }}
