-- One row per distinct entry of a person's history: an artist and title, or an unsplit line.
CREATE OR REPLACE TEMP TABLE staged_history AS
SELECT entry[1] AS artist, entry[2] AS title, entry[3] AS line, entry[4]::BIGINT AS play_count
FROM unnest(from_json({{ rows | literal }}, '[["VARCHAR"]]')) AS entries (entry)
