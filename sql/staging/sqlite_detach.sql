-- Undoes sqlite_attach.sql.
DETACH {{ catalog | identifier }}
