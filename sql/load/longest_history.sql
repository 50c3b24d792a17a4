-- The user with the most songs, if they have more than `songs`.
SELECT user_id, len(song_keys) AS songs
FROM {{ store }}.users
JOIN (FROM {{ store }}.histories WHERE len(song_keys) > {{ songs }}) USING (user_key)
ORDER BY songs DESC, user_id
LIMIT 1
