-- One row per song key, in order: the pairs that it is in, counted once for each shared listener.
SELECT coalesce(pairs, 0)::BIGINT
FROM range({{ state.sizes.heard_keys }})
LEFT JOIN (
    -- The remainder changes no key. It shows the planner that the keys fit in an array.
    SELECT song_key::UINTEGER % {{ state.sizes.key_limit }} AS summed_key, sum(songs_heard) AS pairs
    FROM (SELECT unnest(song_keys) AS song_key, len(song_keys) AS songs_heard FROM {{ store }}.histories)
    GROUP BY summed_key
) ON summed_key = range
ORDER BY range
