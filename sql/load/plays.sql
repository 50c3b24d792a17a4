-- Stores the new plays: those with a time or a session one by one, and all in the histories.
INSERT INTO {{ store }}.timeline
SELECT user_key, song_key, played_at, is_exact, session_id, position, play_count, {{ last_arrival }} + arrival
FROM new_plays
WHERE played_at IS NOT NULL OR session_id IS NOT NULL
ORDER BY user_key, played_at, session_id, position, arrival;

INSERT INTO {{ store }}.histories
SELECT user_key, list(song_key), list(play_count)
FROM (
    SELECT user_key, song_key, sum(play_count)::BIGINT AS play_count
    FROM (
        SELECT user_key, song_key, play_count FROM new_plays
        UNION ALL
        FROM earlier_listens SEMI JOIN incoming_users USING (user_key)
    )
    GROUP BY user_key, song_key
)
GROUP BY user_key;
