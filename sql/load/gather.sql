{% from "load/entries.sql" import SONG_COUNTS, entry, song_hash %}
-- Reads untimed listens once: one row per user with their entries, and rows that count the songs.
CREATE OR REPLACE TEMP TABLE gathered AS
WITH scanned AS MATERIALIZED (SELECT user_id, song_id, play_count, source_number FROM {{ listens }})

SELECT user_id, list({{ entry(song_hash(packing), packing) }}) AS entries FROM scanned GROUP BY user_id
UNION ALL BY NAME
SELECT {{ SONG_COUNTS }}, count(*) AS untimed_rows FROM scanned GROUP BY ALL;

CREATE OR REPLACE TEMP TABLE gathered_songs AS
SELECT * EXCLUDE (user_id, entries) FROM gathered WHERE song_id IS NOT NULL;
