{% from "names/spellings.sql" import DESCRIBED %}
-- What to say of the first of `names`, which mean no heard song. It has no row if there are none.
CREATE OR REPLACE MACRO {{ store }}.complaint_of_unknown(names) AS TABLE
WITH unknown AS MATERIALIZED (
    SELECT name, replace(lower(strip_accents(name)), ' - ', ' ') AS folded
    FROM query_table(names)
    ORDER BY name
    LIMIT 1
),

suggestions AS (
    SELECT array_to_string(min_by({{ DESCRIBED }}, (-nearness, song_key), 3), '') AS nearest
    FROM (
        SELECT song_key, song_id, artist, title, greatest(
            jaro_similarity(folded, title_key),
            jaro_similarity(folded, artist_key || ' ' || title_key),
            jaro_similarity(folded, title_key || ' ' || artist_key)
        ) AS nearness
        FROM {{ store }}.catalogue, unknown
    )
    WHERE nearness >= 0.7
),

new_tracks AS (
    SELECT count(*) > 0 AS is_new
    FROM {{ store }}.tracks JOIN unknown ON name IN (song_id, title, artist || ' - ' || title)
)

SELECT CASE
    WHEN is_new THEN format('Unknown song: "{}" has no listener yet. The artist boost can score it, ', name)
        || 'and it can be a seed through its artist (in SQL, with by_artist := true).'
    ELSE format('Unknown song: no song has the id or name "{}". ', coalesce(name, 'NULL'))
        || coalesce('Try search, or one of these:' || nearest, 'Try search.')
END AS complaint
FROM unknown, suggestions, new_tracks;
