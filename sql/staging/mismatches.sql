-- One row per song and track that the Million Song Dataset lists as wrongly matched.
CREATE OR REPLACE TEMP TABLE staged_mismatches AS
SELECT DISTINCT pair[1] AS song_id, pair[2] AS track_id
FROM unnest(from_json({{ pairs | literal }}, '[["VARCHAR"]]')) AS pairs (pair)
