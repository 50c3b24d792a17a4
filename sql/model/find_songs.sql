-- One row per name and song that it may mean. An id means only that song; any other name is
-- matched to titles and to "artist - title", split at each of its dashes in turn.
CREATE OR REPLACE MACRO {{ store }}.songs_named(wanted_names) AS TABLE
WITH given AS MATERIALIZED (
    SELECT DISTINCT unnest({{ store }}.as_list(wanted_names)) AS name
),

by_id AS MATERIALIZED (
    SELECT name, song_key FROM {{ store }}.catalogue JOIN given ON song_id = name
),

readings AS (
    SELECT name, {{ store }}.fold(artist) AS artist_key, {{ store }}.fold(title) AS title_key
    FROM (
        SELECT name, unnest({{ store }}.name_readings(name), recursive := true)
        FROM given
        ANTI JOIN by_id USING (name)
    )
)

SELECT name, song_key FROM by_id
UNION
SELECT name, song_key
FROM {{ store }}.catalogue
JOIN readings USING (title_key)
-- Without a title the key is the folded id, and ids match only as written.
WHERE title IS NOT NULL
    AND (readings.artist_key IS NULL OR readings.artist_key = catalogue.artist_key);

-- One row per name that means one song. Any other name is an error, unless it means no song and
-- `skip_unknown` is set.
CREATE OR REPLACE MACRO {{ store }}.find_songs(wanted_names, skip_unknown) AS TABLE
WITH meanings AS (
    SELECT name, count(song_key) AS songs, min(song_key) AS only_key, list(song_key) AS song_keys
    FROM (SELECT DISTINCT unnest({{ store }}.as_list(wanted_names)) AS name)
    LEFT JOIN {{ store }}.songs_named(wanted_names) USING (name)
    GROUP BY name
),

complaints AS (
    SELECT
        format('Ambiguous song: "{}" could be {} songs. Give one of these ids:', name, count(*))
        || array_to_string(list(
            chr(10) || '  ' || song_id || '  ' || concat_ws(' - ', artist, title)
            || coalesce(' (' || release || ')', '') || ', listeners: ' || listeners
            ORDER BY popularity_rank
        )[:10], '') AS complaint
    FROM {{ store }}.catalogue
    JOIN (SELECT name, unnest(song_keys) AS song_key FROM meanings WHERE songs > 1) USING (song_key)
    JOIN {{ store }}.song_counts USING (song_key)
    GROUP BY name
    UNION ALL
    SELECT format(
        'Unknown song: no song has the id or name "{}". Try search.', coalesce(name, 'NULL')
    )
    FROM meanings
    WHERE songs = 0 AND NOT skip_unknown
)

SELECT name, only_key AS song_key FROM meanings WHERE songs = 1
UNION ALL
SELECT NULL, NULL FROM complaints WHERE error(complaint) IS NULL;
