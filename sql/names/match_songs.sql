{# The one rule by which names match songs. `wanted_songs` has name, and artist and title where those
   are known apart. From closest to loosest, a name is an id, an artist and a title, a title, and
   then those two without editions and guests. Gives `fitting_songs`. #}
{% from "names/spellings.sql" import LOOSE, spellings with context %}
id_fits AS MATERIALIZED (
    SELECT DISTINCT name, song_key, 0 AS looseness FROM {{ store }}.catalogue JOIN wanted_songs ON song_id = name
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
        FROM (SELECT *, regexp_split_to_array(name, '\s[-–—]\s') AS parts FROM wanted_songs)
        ANTI JOIN id_fits USING (name)
    )
),

readings AS MATERIALIZED (
    SELECT name, is_undivided, spellings[1] AS wanted_artist, spellings[2] AS title_key, {{ LOOSE }}
    FROM (SELECT *, {{ spellings("read_artist", "read_title") | indent }} AS spellings FROM splits)
),

-- Without a title the key is the folded id, and ids match only as written. As a filter of its own,
-- that test would keep DuckDB from using an index of the keys.
close_fits AS MATERIALIZED (
    SELECT name, song_key, CASE WHEN wanted_artist IS NULL THEN 2 ELSE 1 END AS looseness
    FROM {{ store }}.catalogue
    JOIN readings USING (title_key)
    WHERE CASE WHEN title IS NOT NULL THEN wanted_artist IS NULL OR wanted_artist = artist_key END
),

loose_readings AS MATERIALIZED (
    FROM readings
    ANTI JOIN (FROM {{ store }}.song_counts JOIN close_fits USING (song_key) WHERE listeners > 0) USING (name)
    -- As a whole, "Queen - Live Forever" would be an edition of a song called "Queen".
    WHERE wanted_artist IS NOT NULL OR is_undivided
),

likely_songs AS MATERIALIZED (
    SELECT song_key, {{ spellings("artist", "title") | indent }} AS spellings
    FROM (FROM {{ store }}.catalogue WHERE title IS NOT NULL) AS titled
    -- A cheap test first: a title starts with its bare form.
    SEMI JOIN loose_readings
        ON split_part(titled.title_key, ' ', 1) = split_part(bare_title, ' ', 1) AND starts_with(titled.title_key, bare_title)
),

loose_fits AS (
    SELECT name, song_key, CASE WHEN wanted_artist IS NULL THEN 4 ELSE 3 END AS looseness
    FROM (SELECT song_key, {{ LOOSE }} FROM likely_songs) AS likely
    JOIN loose_readings AS reading USING (bare_title)
    WHERE wanted_artist IS NULL OR reading.lead_artist = likely.lead_artist
),

-- One row per name and song that it means. Of the songs that fit, those with a listener are chosen
-- first. An artist and a title also stand for the songs with none that fit as closely.
fitting_songs AS MATERIALIZED (
    SELECT
        name, song_key, song_id, title, artist, release, artist_key, listeners, popularity_rank,
        looseness IN (2, 4) AS is_title_alone, choice = first_choice AS is_chosen
    FROM {{ store }}.catalogue
    JOIN (
        SELECT *, min(choice) OVER (PARTITION BY name) AS first_choice
        FROM (
            SELECT *, looseness + 5 * (listeners = 0)::INTEGER AS choice
            FROM {{ store }}.song_counts
            JOIN (
                SELECT name, song_key, min(looseness) AS looseness
                FROM (FROM id_fits UNION ALL FROM close_fits UNION ALL FROM loose_fits) GROUP BY name, song_key
            ) USING (song_key)
        )
    ) USING (song_key)
    WHERE choice = first_choice OR looseness IN (1, 3) AND looseness <= first_choice % 5
)
