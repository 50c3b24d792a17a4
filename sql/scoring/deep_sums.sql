-- Bounds on the sums of Jaccards, from the index. Popular songs have deep lists there, and a song
-- missing from a list adds at most that list's cutoff. bounded_sums has the other songs.

-- The most that a song on none of the asker's lists can get from them.
slack AS (
    SELECT user_key, coalesce(sum(cutoff), 0) AS slack
    FROM askers
    LEFT JOIN deep_heard USING (user_key)
    GROUP BY user_key
),

deep_terms AS (
    SELECT
        user_key,
        other_key AS song_key,
        similarity AS at_least,
        similarity - cutoff AS past_slack
    FROM {{ store }}.neighbours
    JOIN deep_heard USING (song_key)
    UNION ALL
    FROM bounded_sums
),

deep_sums AS (
    SELECT user_key, song_key, at_least, past_slack + slack AS at_most
    FROM (
        SELECT user_key, song_key, sum(at_least) AS at_least, sum(past_slack) AS past_slack
        FROM deep_terms
        GROUP BY user_key, song_key
    )
    JOIN slack USING (user_key)
),
