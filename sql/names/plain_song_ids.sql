-- One row per name in a list that means one song: its id. It makes no complaint of the others, so it
-- has less to plan than find_songs.
CREATE OR REPLACE MACRO {{ store }}.plain_song_ids(wanted_names, is_strict) AS TABLE
WITH given_names AS MATERIALIZED (
    SELECT DISTINCT unnest(wanted_names::VARCHAR[]) AS name, NULL::VARCHAR AS artist, NULL::VARCHAR AS title
)

SELECT name, min(song_id) AS song_id
FROM {{ store }}.catalogue JOIN {{ store }}.closest_songs('given_names', is_strict := is_strict) USING (song_key)
GROUP BY name
HAVING count(*) = 1;
