{% from "names/spellings.sql" import as_list %}
{% set described = "chr(10) || '  ' || song_id || '  ' || concat_ws(' - ', artist, title)" %}
-- One row per name that means one song. Any other name is an error, unless it means no song and
-- `skip_unknown` is set.
CREATE OR REPLACE MACRO {{ store }}.find_songs(wanted_names, skip_unknown) AS TABLE
WITH given_names AS MATERIALIZED (
    SELECT DISTINCT name, NULL::VARCHAR AS artist, NULL::VARCHAR AS title
    FROM (SELECT unnest({{ as_list("wanted_names") }}) AS listed_name) AS listed (name)
),

meanings AS MATERIALIZED (
    SELECT name, count(song_key) AS songs, min(song_key) AS only_key, list(song_key) AS song_keys
    FROM given_names
    LEFT JOIN {{ store }}.closest_songs('given_names') USING (name)
    GROUP BY name
),

unknown AS MATERIALIZED (
    SELECT name, replace(lower(strip_accents(name)), ' - ', ' ') AS folded
    FROM meanings
    WHERE songs = 0 AND NOT skip_unknown
    ORDER BY name
    LIMIT 1
),

suggestions AS (
    SELECT array_to_string(min_by({{ described }}, (-nearness, song_key), 3), '') AS nearest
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

complaints AS (
    SELECT
        format('Ambiguous song: "{}" could be {} songs. Give one of these ids:', name, count(*))
        || array_to_string(list(
            {{ described }}
            || coalesce(' (' || release || ')', '') || ', listeners: ' || listeners
            ORDER BY popularity_rank
        )[:10], '') AS complaint
    FROM {{ store }}.catalogue
    JOIN (SELECT name, unnest(song_keys) AS song_key FROM meanings WHERE songs > 1) USING (song_key)
    JOIN {{ store }}.song_counts USING (song_key)
    GROUP BY name
    UNION ALL
    SELECT format('Unknown song: no song has the id or name "{}". ', coalesce(name, 'NULL'))
        || coalesce('Try search, or one of these:' || nearest, 'Try search.')
    FROM unknown, suggestions
)

SELECT name, only_key AS song_key FROM meanings WHERE songs = 1
UNION ALL
SELECT NULL, NULL FROM complaints WHERE error(complaint) IS NULL;
