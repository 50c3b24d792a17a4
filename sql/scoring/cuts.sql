capped_candidates AS (
    SELECT
        user_key,
        unnest(max({{ at_least }}, least(coalesce(max_per_artist, n), n)::BIGINT)) AS {{ at_least }}
    FROM candidates
    GROUP BY user_key, artist_group
),

-- One row per asker: a sum that n candidates are sure to reach, less a margin for rounding.
-- NULL if fewer than n are above zero.
cuts AS MATERIALIZED (
    SELECT user_key, cut
    FROM askers
    LEFT JOIN (
        SELECT user_key, max({{ at_least }}, n::BIGINT)[n::BIGINT] * (1 - 1e-9) - 2e-12 AS cut
        FROM query_table(CASE
            WHEN max_per_artist IS NULL THEN 'candidates'
            ELSE 'capped_candidates'
        END)
        WHERE {{ at_least }} > 0
        GROUP BY user_key
    ) USING (user_key)
),
