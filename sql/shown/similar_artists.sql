{% import "method/artists.sql" as artists with context %}
-- The shortcut nearest_artists gives these rows faster: see --show-sql=full.
WITH wanted AS (FROM {{ store }}.find_artist({{ name | literal }})),

fans AS (
    {{ artists.fans("wanted", model) | indent }}
),

other_songs AS (FROM {{ store }}.catalogue WHERE artist_key <> (FROM wanted)),

intersections AS (
    {{ artists.intersections("other_songs", "fans", model) | indent }}
),

similarities AS (
    {{ artists.similarities("intersections", "fans", model) | indent }}
)

{{ artists.best("similarities", "other_songs", n, model == jaccard) }}
ORDER BY rank;
