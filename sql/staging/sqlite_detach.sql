-- Undoes sqlite_attach.sql.
DETACH {{ catalog | identifier }};
RESET sqlite_all_varchar;
