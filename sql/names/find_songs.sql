{% from "names/spellings.sql" import DESCRIBED, as_list %}
-- One row per name that means one song. Any other name is an error, unless it means no song and
-- `skip_unknown` is set. `are_ids` says that all are ids, which leaves far less to plan.
-- With `all_ids`, an artist and a title may mean several songs, and give a row for each.
CREATE OR REPLACE MACRO {{ store }}.find_songs(wanted_names, skip_unknown, are_ids := NULL, all_ids := false) AS TABLE
WITH given_names AS MATERIALIZED (
    SELECT DISTINCT name, NULL::VARCHAR AS artist, NULL::VARCHAR AS title
    FROM (SELECT unnest({{ as_list("wanted_names") }}) AS listed_name) AS listed (name)
),

meanings AS MATERIALIZED (
    SELECT
        name, count(song_key) AS songs, list(song_key) AS song_keys,
        count(song_key) > 1 AND bool_or(is_title_alone OR NOT all_ids) AS is_ambiguous
    FROM given_names
    LEFT JOIN {{ store }}.closest_songs('given_names') USING (name)
    GROUP BY name
),

unmatched AS (FROM meanings WHERE songs = 0 AND NOT skip_unknown),

complaints AS (
    SELECT
        format('Ambiguous song: "{}" could be {} songs. Give one of these ids:', name, count(*))
        || array_to_string(list(
            {{ DESCRIBED }}
            || coalesce(' (' || release || ')', '') || ', listeners: ' || listeners
            ORDER BY popularity_rank
        )[:10], '') AS complaint
    FROM {{ store }}.catalogue
    JOIN (SELECT name, unnest(song_keys) AS song_key FROM meanings WHERE is_ambiguous) USING (song_key)
    JOIN {{ store }}.song_counts USING (song_key)
    GROUP BY name
    UNION ALL
    FROM {{ store }}.complaint_of_unknown('unmatched')
),

found_by_name AS (
    SELECT name, unnest(song_keys) AS song_key FROM meanings WHERE songs > 0 AND NOT is_ambiguous
    UNION ALL
    SELECT NULL, NULL FROM complaints WHERE error(complaint) IS NULL
),

found_by_id AS (SELECT name, song_key FROM {{ store }}.catalogue JOIN given_names ON song_id = name)

FROM query_table(CASE WHEN are_ids IS TRUE THEN 'found_by_id' ELSE 'found_by_name' END);
