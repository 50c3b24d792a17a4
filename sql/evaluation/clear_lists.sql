-- One row per asker and place on their list.
CREATE OR REPLACE TEMP TABLE test_lists (asker INTEGER, rank INTEGER, song_key INTEGER, total DOUBLE);
