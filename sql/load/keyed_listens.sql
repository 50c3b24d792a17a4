-- One row per incoming row. Song key and play count share one number, because gathering one list
-- per user takes much less time and memory than gathering two.
SELECT
    user_id,
    song_key * {{ play_limit }} + CASE
        WHEN play_count < {{ play_limit }} THEN play_count
        ELSE error(format(
            'Too large a play count: {} for user {} and song {}. The limit for one row is {:,}.',
            play_count, user_id, song_id, {{ play_limit - 1 }}
        ))
    END AS song_and_count
FROM {{ listens }}
JOIN incoming_songs USING (song_id)
