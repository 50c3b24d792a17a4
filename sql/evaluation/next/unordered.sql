{% from "method/next/1_sessions.sql" import IS_ORDERED %}
-- One row per listen with a play that has no order. It is in no session, but Jaccard learns from it.
CREATE TEMP VIEW unordered_listens AS
SELECT user_key, song_key
FROM {{ listens }}
JOIN all_histories USING (user_id)
JOIN all_songs USING (song_id)
LEFT JOIN (
    SELECT user_key, song_key, sum(play_count) AS ordered_plays FROM {{ events }} WHERE {{ IS_ORDERED }} GROUP BY ALL
) USING (user_key, song_key)
WHERE play_count > coalesce(ordered_plays, 0);
