-- Bounds on the sums of Jaccards, from the index. Popular songs have deep lists there, and a song
-- missing from a list adds at most that list's cutoff. The other heard songs are counted now.
deep_heard AS (
    SELECT user_key, song_key, cutoff FROM {{ store }}.cutoffs JOIN heard USING (song_key)
),

-- The most that a song on none of the asker's lists can get from them.
slack AS (
    SELECT user_key, coalesce(sum(cutoff), 0) AS slack
    FROM askers
    LEFT JOIN deep_heard USING (user_key)
    GROUP BY user_key
),

deep_terms AS (
    SELECT user_key, other_key AS song_key, similarity, cutoff
    FROM {{ store }}.neighbours
    JOIN deep_heard USING (song_key)
    UNION ALL
    SELECT user_key, song_key, similarity, 0 FROM counted_terms
),

deep_sums AS (
    SELECT
        user_key,
        song_key,
        sum(similarity) AS at_least,
        at_least + any_value(slack) - sum(cutoff) AS at_most
    FROM deep_terms
    JOIN slack USING (user_key)
    GROUP BY user_key, song_key
),
