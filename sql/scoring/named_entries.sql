-- `listed`, with song_id, title and artist. If it may have new songs, they bring their own.
CREATE OR REPLACE MACRO {{ store }}.named_entries(listed, may_be_new) AS TABLE
WITH named_old AS (
    SELECT song_id, title, artist, entry.*
    FROM {{ store }}.catalogue JOIN query_table(listed) AS entry USING (song_key)
),

entries_to_name AS MATERIALIZED (FROM query_table(listed)),

named_all AS (
    SELECT song_id, title, artist, entry.*
    FROM {{ store }}.catalogue
    JOIN (SELECT * EXCLUDE (song_id, title, artist) FROM entries_to_name) AS entry USING (song_key)
    UNION ALL BY NAME
    FROM entries_to_name WHERE song_key < 0
)

FROM query_table(CASE WHEN may_be_new THEN 'named_all' ELSE 'named_old' END);
