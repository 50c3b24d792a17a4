{% from "names/spellings.sql" import DESCRIBED, as_list %}
-- find_songs, but a name that means no heard song may mean new songs, if they are by one artist.
-- Only those have an artist and artist_key.
CREATE OR REPLACE MACRO {{ store }}.old_and_new_songs(wanted_names, skip_unknown, all_ids := false) AS TABLE
WITH old_matches AS MATERIALIZED (FROM {{ store }}.find_songs(wanted_names, true, all_ids := all_ids)),

other_names AS MATERIALIZED (
    FROM (SELECT unnest({{ as_list("wanted_names") }}) AS listed_name) AS listed (name)
    ANTI JOIN old_matches USING (name)
),

new_matches AS MATERIALIZED (FROM {{ store }}.new_songs_named('other_names')),
unmatched AS (FROM other_names ANTI JOIN new_matches USING (name)),

ambiguities AS (
    SELECT
        format('Ambiguous song: "{}" could be {} songs. Give one of these ids:', name, count(*))
        || array_to_string(list({{ DESCRIBED }} ORDER BY song_id)[:10], '') AS complaint
    FROM new_matches
    GROUP BY name
    HAVING count(DISTINCT artist_key) > 1
),

all_complaints AS (FROM ambiguities UNION ALL FROM {{ store }}.complaint_of_unknown('unmatched'))

SELECT name, song_key, NULL AS artist, NULL AS artist_key FROM old_matches
UNION ALL
SELECT name, song_key, artist, artist_key FROM new_matches
UNION ALL
SELECT NULL, NULL, NULL, NULL
FROM query_table(CASE WHEN skip_unknown THEN 'ambiguities' ELSE 'all_complaints' END)
WHERE error(complaint) IS NULL;
