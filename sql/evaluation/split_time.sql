-- One row: the time at which the latest share of the plays begins, if any has a time.
SELECT min(played_at)
FROM (
    SELECT played_at
    FROM {{ events }}
    ORDER BY played_at DESC NULLS LAST
    LIMIT (SELECT ceil(count(played_at) * {{ protocol.hidden_share }} * (1 - 1e-12))::BIGINT FROM {{ events }})
)
