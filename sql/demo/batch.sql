-- Writes one batch of generated triplets.
COPY (SELECT user_id::VARCHAR AS user_id, song_id::VARCHAR AS song_id, play_count FROM batch)
TO {{ path | literal }}
(FORMAT csv, DELIMITER '\t', HEADER false)
