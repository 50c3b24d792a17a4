-- Stores one slice of the histories that repeat a song or continue an earlier history.
INSERT INTO {{ store }}.histories
WITH merging_users AS (
    SELECT position, user_key
    FROM incoming_users
    WHERE needs_merging AND position % {{ slices }} = {{ slice }}
),

all_rows AS (
    SELECT user_key, unnest(song_keys) AS song_key, unnest(play_counts) AS play_count
    FROM incoming_histories
    JOIN merging_users ON position = incoming_histories.rowid
    UNION ALL
    SELECT user_key, song_key, play_count
    FROM earlier_listens
    SEMI JOIN merging_users USING (user_key)
),

merged_listens AS (
    SELECT user_key, song_key, sum(play_count)::BIGINT AS play_count
    FROM all_rows
    GROUP BY user_key, song_key
)

SELECT user_key, list(song_key), list(play_count) FROM merged_listens GROUP BY user_key;
