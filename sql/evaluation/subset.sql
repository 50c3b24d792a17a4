-- Keeps the result of load/subset.sql, which a load would drop, and the plays of those listens.
ALTER TABLE subset_listens RENAME TO chosen_listens;

CREATE TEMP VIEW chosen_events AS FROM all_events SEMI JOIN chosen_listens USING (user_id, song_id);
