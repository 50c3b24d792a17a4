-- Attaches a SQLite file through DuckDB's sqlite extension.
ATTACH {{ path | literal }} AS {{ catalog | identifier }} (TYPE sqlite, READ_ONLY)
