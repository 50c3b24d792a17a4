{% from "store/catalogue.sql" import HEARD_IDS with context %}
{% from "store/described.sql" import merge_details with context %}
-- All that is known of a forgotten song, and what came with the listens of songs that nobody else heard.
DELETE FROM {{ store }}.details WHERE song_id IN (SELECT unnest({{ song_ids | literal }}::VARCHAR[]));

CREATE OR REPLACE TEMP TABLE deserted_songs AS
SELECT song_id FROM {{ store }}.details WHERE precedence = 0
EXCEPT
{{ HEARD_IDS }};

DELETE FROM {{ store }}.details WHERE precedence = 0 AND song_id IN (FROM deserted_songs);
{{ merge_details("deserted_songs") }}
DROP TABLE deserted_songs;
