-- One row per asker and heard song.
asker_plays AS (
    SELECT askers.user_key, unnest(song_keys) AS song_key, unnest(play_counts) AS play_count
    FROM {{ store }}.histories
    JOIN askers ON history_key = histories.user_key
),
