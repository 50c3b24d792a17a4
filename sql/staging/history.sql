-- One row per distinct entry of a person's history, as api/match_history.sql takes it.
CREATE OR REPLACE TEMP TABLE staged_history AS
WITH plays AS (
    SELECT
        *,
        NOT is_line AND coalesce(title <> '' AND (artist <> '' OR written_id <> ''), false) AS is_named
    FROM staged_plays
)

SELECT
    CASE WHEN is_named THEN nullif(artist, '') END AS artist,
    CASE WHEN is_named THEN title END AS title,
    CASE WHEN is_named THEN nullif(written_id, '') ELSE song_id END AS line,
    sum(play_count)::BIGINT AS play_count
FROM plays
GROUP BY 1, 2, 3
