{% from "names/spellings.sql" import bare_title, lead_artist with context %}
-- The one rule by which names match songs: one row per name and song that fits it most closely.
-- `names` has name, and artist and title where those are known apart. From closest to loosest, a
-- name is an id, an artist and a title, a title, and then those two without editions and guests.
CREATE OR REPLACE MACRO {{ store }}.closest_songs(names) AS TABLE
WITH by_id AS MATERIALIZED (
    SELECT DISTINCT name, song_key FROM {{ store }}.catalogue JOIN query_table(names) ON song_id = name
),

-- One row per other name and way to read it: as a title, or split at each of its dashes.
readings AS MATERIALIZED (
    SELECT
        name,
        len(parts) = 1 AS is_undivided,
        coalesce(artist, nullif(array_to_string(parts[:split], ' - '), '')) AS read_artist,
        coalesce(title, array_to_string(parts[split + 1:], ' - ')) AS read_title
    FROM (
        SELECT *, unnest(range(CASE WHEN title IS NULL THEN len(parts) ELSE 1 END)) AS split
        FROM (SELECT *, regexp_split_to_array(name, '\s[-–—]\s') AS parts FROM query_table(names))
        ANTI JOIN by_id USING (name)
    )
),

-- Without a title the key is the folded id, and ids match only as written.
titled_songs AS NOT MATERIALIZED (FROM {{ store }}.catalogue WHERE title IS NOT NULL),

as_written AS MATERIALIZED (
    SELECT name, song_key, CASE WHEN wanted_artist IS NULL THEN 2 ELSE 1 END AS looseness
    FROM titled_songs
    JOIN (
        SELECT
            name,
            {{ store }}.fold(read_artist) AS wanted_artist,
            {{ store }}.fold(read_title) AS title_key
        FROM readings
    ) USING (title_key)
    WHERE wanted_artist IS NULL OR wanted_artist = artist_key
),

bare_readings AS MATERIALIZED (
    SELECT
        name,
        {{ lead_artist("read_artist") | indent(8) }} AS wanted_artist,
        {{ bare_title("read_title") | indent(8) }} AS wanted_title
    FROM readings
    ANTI JOIN as_written USING (name)
    -- As a whole, "Queen - Live Forever" would be an edition of a song called "Queen".
    WHERE read_artist IS NOT NULL OR is_undivided
),

loosely AS (
    SELECT name, song_key, CASE WHEN wanted_artist IS NULL THEN 4 ELSE 3 END AS looseness
    FROM (
        -- A cheap test first: a bare title starts as the whole one does.
        FROM titled_songs
        SEMI JOIN bare_readings ON split_part(title_key, ' ', 1) = split_part(wanted_title, ' ', 1)
    )
    JOIN bare_readings ON wanted_title = {{ bare_title("title") | indent }}
    WHERE wanted_artist IS NULL OR wanted_artist = {{ lead_artist("artist") | indent }}
)

SELECT name, song_key, false AS is_title_alone FROM by_id
UNION ALL
SELECT DISTINCT name, song_key, looseness IN (2, 4)
FROM (FROM as_written UNION ALL FROM loosely) AS fits
QUALIFY fits.looseness = min(fits.looseness) OVER (PARTITION BY fits.name);
