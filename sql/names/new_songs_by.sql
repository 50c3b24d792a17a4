{% from "method/new_songs.sql" import only_for with context %}
-- new_songs of the artists in `wanted_artists`, which has artist_key.
CREATE OR REPLACE MACRO {{ store }}.new_songs_by(wanted_artists) AS TABLE
WITH artist_keys AS MATERIALIZED (SELECT DISTINCT artist_key FROM query_table(wanted_artists)),

-- Each spelling is folded once.
spelled_artists AS MATERIALIZED (
    FROM (SELECT DISTINCT artist FROM {{ only_for("artist_keys", store ~ ".tracks") }})
    SEMI JOIN artist_keys ON artist_key = {{ store }}.fold(artist)
),

their_ids AS (SELECT song_id FROM {{ store }}.tracks SEMI JOIN spelled_artists USING (artist))

FROM {{ store }}.new_songs('their_ids') SEMI JOIN artist_keys USING (artist_key);
