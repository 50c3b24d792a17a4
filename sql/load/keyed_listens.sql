-- One row per incoming row. Song key and play count share one number, because gathering one list
-- per user takes much less time and memory than gathering two. The readers cap a row's count.
SELECT user_id, song_key::BIGINT * 4294967296 + play_count AS song_and_count
FROM {{ listens }}
JOIN incoming_songs USING (song_id)
