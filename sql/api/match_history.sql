-- Matches someone's own listening history to the catalogue. `entries` names a table of artist,
-- title, line and play_count; a row has either artist and title, or a line "artist - title".
-- One row per entry; song_id is NULL where nothing matches. Of several ids for one artist and
-- title, the most listened stands for all. A title alone matches only if one artist has it.
CREATE OR REPLACE MACRO match_history(entries) AS TABLE
WITH songrec_entries AS MATERIALIZED (
    SELECT
        coalesce(line, concat_ws(' - ', artist, title))::VARCHAR AS name,
        CASE WHEN line IS NULL THEN artist::VARCHAR END AS artist,
        CASE WHEN line IS NULL THEN title::VARCHAR END AS title,
        play_count
    FROM query_table(entries)
),

matches AS (
    SELECT name, arg_min(song_key, popularity_rank) AS song_key
    FROM {{ store }}.catalogue
    JOIN {{ store }}.closest_songs('songrec_entries') USING (song_key)
    JOIN {{ store }}.song_counts USING (song_key)
    GROUP BY name, is_title_alone
    HAVING NOT is_title_alone OR count(DISTINCT coalesce(artist_key, song_id)) = 1
)

SELECT name AS entry, play_count, song_id, catalogue.title, catalogue.artist
FROM songrec_entries
LEFT JOIN matches USING (name)
LEFT JOIN {{ store }}.catalogue USING (song_key)
ORDER BY play_count DESC, name;
