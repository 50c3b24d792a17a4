-- Navidrome, in SQLite: one row for each of the 20 users who play most.
SELECT user.user_name, user.id
FROM user
JOIN annotation ON annotation.user_id = user.id
WHERE annotation.item_type = 'media_file' AND annotation.play_count > 0
GROUP BY user.id
ORDER BY sum(annotation.play_count) DESC, user.user_name
LIMIT 20
