-- Matches someone's own listening history to the catalogue. `entries` names a table of artist,
-- title, line and play_count; a row has either artist and title, or a line "artist - title".
-- One row per entry; song_id is NULL where nothing matches. Of several ids for one artist and
-- title, the most listened stands for all. A title alone matches only if one artist has it.
CREATE OR REPLACE MACRO match_history(entries) AS TABLE
WITH numbered AS MATERIALIZED (
    SELECT
        row_number() OVER () AS entry_number,
        coalesce(line, concat_ws(' - ', artist, title)) AS entry,
        artist, title, line, play_count
    FROM query_table(entries)
),

-- One row per entry and way to read it.
readings AS MATERIALIZED (
    SELECT entry_number, artist, title FROM numbered WHERE line IS NULL
    UNION ALL
    SELECT entry_number, unnest({{ store }}.name_readings(line), recursive := true)
    FROM numbered
    WHERE line IS NOT NULL
),

keyed_readings AS (
    SELECT
        entry_number,
        {{ store }}.fold(artist) AS artist_key,
        {{ store }}.fold(title) AS title_key
    FROM readings
),

close_matches AS MATERIALIZED (
    SELECT entry_number, 0 AS looseness, song_key
    FROM {{ store }}.catalogue
    JOIN numbered ON line = song_id
    UNION ALL
    SELECT entry_number, 1, song_key
    FROM {{ store }}.catalogue
    JOIN keyed_readings USING (title_key, artist_key)
    UNION ALL
    SELECT entry_number, 2, song_key
    FROM {{ store }}.catalogue
    JOIN (FROM keyed_readings WHERE artist_key IS NULL) USING (title_key)
    QUALIFY count(DISTINCT coalesce(catalogue.artist_key, song_id))
        OVER (PARTITION BY entry_number) = 1
),

-- Services and catalogues differ in the editions and the guests that they add to a name.
bare_readings AS MATERIALIZED (
    SELECT
        entry_number,
        {{ store }}.lead_artist(artist) AS lead_artist,
        {{ store }}.bare_title(title) AS bare_title
    FROM readings
    ANTI JOIN close_matches USING (entry_number)
),

loose_matches AS (
    SELECT entry_number, 3 AS looseness, song_key
    FROM (
        FROM {{ store }}.catalogue
        -- A cheap test first: a bare title starts as the whole one does.
        WHERE split_part(title_key, ' ', 1)
            IN (SELECT split_part(bare_title, ' ', 1) FROM bare_readings)
    )
    JOIN bare_readings
        ON bare_title = {{ store }}.bare_title(title)
        AND lead_artist = {{ store }}.lead_artist(artist)
),

matches AS (
    SELECT entry_number, arg_min(song_key, (looseness, popularity_rank)) AS song_key
    FROM (FROM close_matches UNION ALL FROM loose_matches)
    JOIN {{ store }}.song_counts USING (song_key)
    GROUP BY entry_number
)

SELECT entry, play_count, song_id, catalogue.title, catalogue.artist
FROM numbered
LEFT JOIN matches USING (entry_number)
LEFT JOIN {{ store }}.catalogue USING (song_key)
ORDER BY play_count DESC, entry;
