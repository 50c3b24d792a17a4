CREATE TEMP VIEW subset_events AS FROM all_events SEMI JOIN subset_listens USING (user_id, song_id);
