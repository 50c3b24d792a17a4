-- Writes one row per generated listen and sitting, in order of time. The sittings share its plays.
COPY (
    WITH plays AS (
        SELECT
            * REPLACE ((play_count - 1 - sitting) // {{ most_sittings }} + 1 AS play_count),
            DATE '2024-01-01' + (first_day + {{ days_to_return }} * sitting)::INTEGER AS day
        FROM listens
        JOIN range({{ most_sittings }}) AS sittings (sitting) ON sitting < play_count
    )

    SELECT
        user_id::VARCHAR AS user_id,
        song_id::VARCHAR AS song_id,
        day + to_minutes(first_minute)
            + to_seconds(200 * row_number() OVER (PARTITION BY user_id, day ORDER BY artist_turn, album_order))
            AS played_at,
        day AS session_id,
        play_count
    FROM plays
    ORDER BY played_at, user_id, song_id
) TO {{ path | literal }} (FORMAT csv, HEADER true)
