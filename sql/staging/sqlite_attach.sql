-- Attaches a SQLite file. Every column is text, since SQLite lets any cell hold any type.
SET sqlite_all_varchar = true;
ATTACH {{ path | literal }} AS {{ catalog | identifier }} (TYPE sqlite, READ_ONLY);
