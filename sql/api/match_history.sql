-- Matches someone's own listening history to the catalogue. `entries` names a table of artist,
-- title, line and play_count; a row has either artist and title, or a line "artist - title".
-- Beside a title, the line is a song id, which is used if the catalogue has it.
-- One row per entry; song_id is NULL where nothing matches. Of several ids for one artist and
-- title, the most listened stands for all. A title alone matches only if one artist has it.
CREATE OR REPLACE MACRO match_history(entries) AS TABLE
WITH songrec_entries AS MATERIALIZED (
    SELECT
        CASE WHEN title IS NULL THEN line ELSE concat_ws(' - ', artist, title) END::VARCHAR AS entry,
        CASE WHEN is_by_line THEN line::VARCHAR ELSE entry END AS name,
        CASE WHEN NOT is_by_line THEN artist::VARCHAR END AS artist,
        CASE WHEN NOT is_by_line THEN title::VARCHAR END AS title,
        play_count
    FROM (
        SELECT given.*, given.title IS NULL OR known.song_id IS NOT NULL AS is_by_line
        FROM query_table(entries) AS given
        LEFT JOIN {{ store }}.catalogue AS known ON known.song_id = given.line::VARCHAR
    )
),

matches AS (
    SELECT name, arg_min(song_key, popularity_rank) AS song_key
    FROM {{ store }}.catalogue
    JOIN {{ store }}.closest_songs('songrec_entries') USING (song_key)
    JOIN {{ store }}.song_counts USING (song_key)
    GROUP BY name, is_title_alone
    HAVING NOT is_title_alone OR count(DISTINCT coalesce(artist_key, song_id)) = 1
)

SELECT entry, play_count, song_id, catalogue.title, catalogue.artist
FROM songrec_entries
LEFT JOIN matches USING (name)
LEFT JOIN {{ store }}.catalogue USING (song_key)
ORDER BY play_count DESC, entry, name;
