{# The one rule by which names match artists. From closest to loosest, an `artist` of `wanted_artists`
   is read as written, without "the" and "and", and as the lead artist without guests. Gives
   `fitting_artists`. #}
{% from "names/spellings.sql" import spellings, without_articles with context %}
{% set items = items | default(store ~ ".catalogue") %}
artist_readings AS MATERIALIZED (
    SELECT artist, spellings[1] AS written_key, unnest([spellings[1], spellings[3]]) AS read_key
    FROM (
        SELECT artist, {{ spellings("artist", "NULL") | indent(8) }} AS spellings
        FROM (SELECT DISTINCT artist FROM wanted_artists WHERE artist IS NOT NULL)
    )
),

artist_fits AS MATERIALIZED (
    SELECT artist, artist_key, min(2 * (read_key <> written_key)::INTEGER + (read_key <> artist_key)::INTEGER) AS looseness
    -- With no name to look for, the cross join spares the scan.
    FROM (SELECT DISTINCT artist_key FROM {{ items }} CROSS JOIN (SELECT true FROM artist_readings LIMIT 1))
    JOIN artist_readings ON {{ without_articles("artist_key") }} = {{ without_articles("read_key") }}
    GROUP BY artist, artist_key
),

-- One row per name and artist that it means: the closest with a listener, and any that fit as closely.
fitting_artists AS MATERIALIZED (
    SELECT artist, artist_key, is_heard, is_heard AND place = 1 AS is_chosen
    FROM (
        SELECT *, row_number() OVER choice AS place, first_value(looseness) OVER choice AS first_looseness
        FROM artist_fits
        JOIN (
            SELECT artist_key, max(listeners) > 0 AS is_heard
            FROM {{ store }}.song_counts JOIN (FROM {{ items }} SEMI JOIN artist_fits USING (artist_key)) USING (song_key)
            GROUP BY artist_key
        ) USING (artist_key)
        WINDOW choice AS (PARTITION BY artist ORDER BY is_heard DESC, looseness, artist_key)
    )
    WHERE looseness <= first_looseness
)
