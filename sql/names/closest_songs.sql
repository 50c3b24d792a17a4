{% from "names/spellings.sql" import LOOSE, spellings with context %}
-- The one rule by which names match songs: one row per name and song that fits it most closely.
-- `names` has name, and artist and title where those are known apart. From closest to loosest, a
-- name is an id, an artist and a title, a title, and then those two without editions and guests.
-- `is_strict` leaves out that last step, which is half of the planning.
CREATE OR REPLACE MACRO {{ store }}.closest_songs(names, is_strict := false) AS TABLE
WITH by_id AS MATERIALIZED (
    SELECT DISTINCT name, song_key FROM {{ store }}.catalogue JOIN query_table(names) ON song_id = name
),

-- One row per other name and way to read it: as a title, or split at each of its dashes.
splits AS (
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

readings AS MATERIALIZED (
    SELECT name, is_undivided, spellings[1] AS wanted_artist, spellings[2] AS title_key, {{ LOOSE }}
    FROM (SELECT *, {{ spellings("read_artist", "read_title") | indent }} AS spellings FROM splits)
),

-- Without a title the key is the folded id, and ids match only as written. As a filter of its own,
-- that test would keep DuckDB from using an index of the keys.
as_written AS MATERIALIZED (
    SELECT name, song_key, CASE WHEN wanted_artist IS NULL THEN 2 ELSE 1 END AS looseness
    FROM {{ store }}.catalogue
    JOIN readings USING (title_key)
    WHERE CASE WHEN title IS NOT NULL THEN wanted_artist IS NULL OR wanted_artist = artist_key END
),

loose_readings AS MATERIALIZED (
    FROM readings
    ANTI JOIN as_written USING (name)
    -- As a whole, "Queen - Live Forever" would be an edition of a song called "Queen".
    WHERE wanted_artist IS NOT NULL OR is_undivided
),

likely_songs AS MATERIALIZED (
    SELECT song_key, {{ spellings("artist", "title") | indent }} AS spellings
    FROM (FROM {{ store }}.catalogue WHERE title IS NOT NULL) AS titled_songs
    -- A cheap test first: a bare title starts as the whole one does.
    SEMI JOIN loose_readings
        ON split_part(titled_songs.title_key, ' ', 1) = split_part(bare_title, ' ', 1)
),

loosely AS (
    SELECT name, song_key, CASE WHEN wanted_artist IS NULL THEN 4 ELSE 3 END AS looseness
    FROM (SELECT song_key, {{ LOOSE }} FROM likely_songs) AS song
    JOIN loose_readings AS reading USING (bare_title)
    WHERE wanted_artist IS NULL OR reading.lead_artist = song.lead_artist
),

all_fits AS (FROM as_written UNION ALL FROM loosely)

SELECT name, song_key, false AS is_title_alone FROM by_id
UNION ALL
SELECT DISTINCT name, song_key, looseness IN (2, 4)
FROM query_table(CASE WHEN is_strict THEN 'as_written' ELSE 'all_fits' END) AS fits
QUALIFY fits.looseness = min(fits.looseness) OVER (PARTITION BY fits.name);
