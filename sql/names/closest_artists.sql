{% from "method/new_songs.sql" import only_for with context %}
{% from "names/spellings.sql" import spellings, without_articles with context %}
-- One row per artist in `wanted` and the artist_key of `songs` that fits it most closely: as written,
-- without "the" and "and", or as the lead artist without guests.
CREATE OR REPLACE MACRO {{ store }}.closest_artists(wanted, songs) AS TABLE
WITH artist_readings AS MATERIALIZED (
    SELECT artist, spellings[1] AS written_key, unnest([spellings[1], spellings[3]]) AS read_key
    FROM (
        SELECT artist, {{ spellings("artist", "NULL") | indent(8) }} AS spellings
        FROM (SELECT DISTINCT artist FROM query_table(wanted) WHERE artist IS NOT NULL)
    )
)

SELECT artist, arg_min(artist_key, (read_key <> written_key, read_key <> artist_key, artist_key)) AS artist_key
FROM (SELECT DISTINCT artist_key FROM {{ only_for("artist_readings", "query_table(songs)") }})
JOIN artist_readings ON {{ without_articles("artist_key") }} = {{ without_articles("read_key") }}
GROUP BY artist;
