-- Stores the training listens of one piece of the users. Their play counts play no part in `next`.
INSERT INTO {{ store }}.histories
SELECT user_key, songs, list_transform(songs, lambda song: 1)
FROM (
    SELECT user_key, list_distinct(list(song_key)) AS songs
    FROM (SELECT user_key, song_key FROM {{ stage }}_steps{{ " UNION ALL FROM unordered_listens" if has_unordered }})
    WHERE user_key % {{ pieces }} = {{ piece }}
    GROUP BY user_key
);
