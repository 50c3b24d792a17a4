-- Navidrome, in SQLite: one row per scrobble, and one per user and song with plays that have none.
-- Each play adds 1 to `annotation`, and since 0.59 also a row to `scrobbles` unless the history is
-- turned off. So what a total has beyond its scrobbles are the plays whose times are unknown.
{% if "scrobbles" in tables %}
WITH scrobbled AS (
    SELECT user_id, media_file_id, count(*) AS plays
    FROM scrobbles
    GROUP BY user_id, media_file_id
)

SELECT user_id, media_file_id AS song_id, 1 AS play_count, submission_time AS played_at
FROM scrobbles
UNION ALL
SELECT totals.user_id, totals.item_id, totals.play_count - coalesce(scrobbled.plays, 0), NULL
FROM annotation AS totals
LEFT JOIN scrobbled
    ON totals.user_id = scrobbled.user_id AND totals.item_id = scrobbled.media_file_id
WHERE totals.item_type = 'media_file' AND totals.play_count > coalesce(scrobbled.plays, 0)
{% else %}
SELECT user_id, item_id AS song_id, play_count
FROM annotation
WHERE item_type = 'media_file' AND play_count > 0
{% endif %}
