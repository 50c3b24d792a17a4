{% from "load/entries.sql" import entry, song_hash %}
-- Reads the listens once: one row per user with their entries, and one per song with its rows.
CREATE OR REPLACE TEMP TABLE gathered AS
WITH scanned AS MATERIALIZED (SELECT user_id, song_id, play_count FROM {{ listens }})

SELECT user_id, list({{ entry(song_hash(packing), packing) }}) AS entries FROM scanned GROUP BY user_id
UNION ALL BY NAME
SELECT song_id, count(*) AS row_count, max(play_count) AS most_plays FROM scanned GROUP BY song_id;

CREATE OR REPLACE TEMP TABLE gathered_songs AS
SELECT song_id, row_count, most_plays FROM gathered WHERE song_id IS NOT NULL;
