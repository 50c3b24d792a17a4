{% from "method/next/1_sessions.sql" import IS_ORDERED %}
-- The listens to learn from: those of the earlier sessions, and those with plays that have no order.
CREATE TEMP VIEW {{ stage }}_training AS
SELECT user_id, song_id, 1::BIGINT AS play_count FROM {{ stage }}_steps
UNION ALL
SELECT user_id, song_id, 1
FROM {{ listens }}
LEFT JOIN (
    SELECT user_id, song_id, sum(play_count) AS ordered_plays FROM {{ events }} WHERE {{ IS_ORDERED }} GROUP BY ALL
) USING (user_id, song_id)
WHERE play_count > coalesce(ordered_plays, 0);
