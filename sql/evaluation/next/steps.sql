{% from "method/next/1_sessions.sql" import steps %}
-- One row per play of `events` that has an order.
CREATE TEMP TABLE {{ name }} AS
SELECT user_id, song_id, steps.*
FROM (
    {{ steps(events, session_gap) | indent }}
) AS steps
JOIN all_histories USING (user_key)
JOIN all_songs USING (song_key);
