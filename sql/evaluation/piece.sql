-- The listens of one piece of the users, with the other columns of staged_listens.
SELECT
    user_id, song_id, play_count, NULL::TIMESTAMP AS played_at, NULL::BOOLEAN AS is_date_only,
    NULL::VARCHAR AS session_id, NULL::BIGINT AS position, NULL::BIGINT AS arrival, 0 AS source_number
FROM {{ listens }}
WHERE hash(user_id) % {{ pieces }} = {{ piece }}
