-- One row per listen of the songs in ease_songs: where the matrix of users by songs has a one.
CREATE OR REPLACE TEMP TABLE ease_cells AS
SELECT user_place, song_place
FROM {{ store }}.listens
JOIN ease_songs USING (song_key)
JOIN (
    SELECT user_key, (row_number() OVER (ORDER BY user_key) - 1)::INTEGER AS user_place
    FROM {{ store }}.users
) USING (user_key);

-- One row per user, with their songs; or for the Gram matrix of users, the other way round.
CREATE OR REPLACE TEMP TABLE ease_lists AS
SELECT list({{ "user_place" if of_users else "song_place" }}) AS places
FROM ease_cells
GROUP BY {{ "song_place" if of_users else "user_place" }};
