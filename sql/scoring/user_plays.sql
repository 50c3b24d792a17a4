-- One row per asker and heard song.
asker_plays AS (
    SELECT user_key, unnest(song_keys) AS song_key, unnest(play_counts) AS play_count
    FROM {{ store }}.histories
    JOIN askers USING (user_key)
),
