-- One row per name in `names` and new song that it means: by id, or else as the title or
-- "artist - title", in any case. To fold every title would take too long.
CREATE OR REPLACE MACRO {{ store }}.new_songs_named(names) AS TABLE
WITH sought AS MATERIALIZED (SELECT DISTINCT name FROM query_table(names)),

sought_titles AS (
    SELECT array_to_string(pieces[split:], ' - ') AS lower_title
    FROM (
        SELECT pieces, generate_subscripts(pieces, 1) AS split
        FROM (SELECT string_split(lower(name), ' - ') AS pieces FROM sought)
    )
),

likely_ids AS (
    SELECT name AS song_id FROM sought
    UNION ALL
    SELECT song_id FROM {{ store }}.tracks SEMI JOIN sought_titles ON lower(title) = lower_title
),

forms AS (
    SELECT *, unnest([lower(song_id), lower(title), lower(artist || ' - ' || title)]) AS form
    FROM {{ store }}.new_songs('likely_ids')
)

SELECT DISTINCT name, song_id, song_key, title, artist, artist_key
FROM forms JOIN sought ON form = lower(name)
QUALIFY name = song_id OR NOT bool_or(name = song_id) OVER (PARTITION BY name);
