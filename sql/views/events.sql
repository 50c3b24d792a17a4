CREATE OR REPLACE VIEW events AS
SELECT user_id, song_id, played_at, session_id
FROM {{ store }}.timeline
JOIN {{ store }}.users USING (user_key)
JOIN {{ store }}.catalogue USING (song_key);
COMMENT ON VIEW events IS 'One row per play that came with a time (in UTC) or a session.{{ mark }}';
