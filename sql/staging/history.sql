-- One row per distinct entry of a person's history, as questions/match_history.sql takes it.
CREATE OR REPLACE TEMP TABLE staged_history AS
WITH plays AS (
    SELECT
        *,
        NOT is_line AND coalesce(title <> '' AND (artist <> '' OR written_id <> ''), false) AS is_named
    FROM (
        -- A database has its titles in a table of their own.
        SELECT staged_plays.* REPLACE (
            coalesce(staged_plays.title, track.title) AS title,
            coalesce(staged_plays.artist, track.artist) AS artist
        )
        FROM staged_plays
        LEFT JOIN (SELECT DISTINCT ON (song_id) * FROM staged_tracks) AS track USING (song_id)
    )
)

SELECT
    CASE WHEN is_named THEN nullif(artist, '') END AS artist,
    CASE WHEN is_named THEN title END AS title,
    CASE WHEN is_named THEN nullif(written_id, '') ELSE song_id END AS line,
    sum(play_count)::BIGINT AS play_count,
    max(played_at) AS last_played
FROM plays
GROUP BY 1, 2, 3
