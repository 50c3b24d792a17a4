-- One row per listen of the songs in ease_songs: where the matrix of users by songs has a one.
SELECT user_place, song_place
FROM {{ store }}.listens
JOIN ease_songs USING (song_key)
JOIN (
    SELECT user_key, (row_number() OVER (ORDER BY user_id) - 1)::INTEGER AS user_place
    FROM {{ store }}.users
) USING (user_key)
