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

readings AS (
    SELECT
        entry_number,
        0 AS looseness,
        {{ store }}.fold(artist) AS artist_key,
        {{ store }}.fold(title) AS title_key
    FROM numbered
    WHERE line IS NULL
    UNION ALL
    SELECT entry_number, 0, unnest({{ store }}.name_readings(line), recursive := true)
    FROM numbered
    WHERE line IS NOT NULL
    UNION ALL
    -- Streaming services add the edition or the guests to a title.
    SELECT entry_number, 1, unnest({{ store }}.name_readings(bare_entry), recursive := true)
    FROM (
        SELECT entry_number, entry, regexp_replace(
            entry,
            '(?i)\s([(\[]|-\s)[^-(\[]*\b'
                || '(remaster|feat\b|ft\.|(album|single|lp) version|radio edit|mono\b|stereo\b).*$',
            ''
        ) AS bare_entry
        FROM numbered
    )
    WHERE bare_entry <> entry
),

candidates AS (
    SELECT entry_number, looseness, song_key, catalogue.artist_key
    FROM {{ store }}.catalogue
    JOIN readings USING (title_key, artist_key)
    UNION ALL
    SELECT entry_number, 2, song_key, catalogue.artist_key
    FROM {{ store }}.catalogue
    JOIN (FROM readings WHERE artist_key IS NULL) USING (title_key)
    QUALIFY count(DISTINCT coalesce(catalogue.artist_key, song_id))
        OVER (PARTITION BY entry_number) = 1
),

matches AS (
    SELECT entry_number, arg_min(song_key, (looseness, popularity_rank)) AS song_key
    FROM candidates
    JOIN {{ store }}.song_counts USING (song_key)
    GROUP BY entry_number
)

SELECT entry, play_count, song_id, catalogue.title, catalogue.artist
FROM numbered
LEFT JOIN matches USING (entry_number)
LEFT JOIN {{ store }}.catalogue USING (song_key)
ORDER BY play_count DESC, entry;
