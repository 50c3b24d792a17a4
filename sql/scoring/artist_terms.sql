{# Reads the CTE `heard`. The setting is that of the call, or else of a `model`. #}
{% set artist_boost = model.artist_boost | literal if model is defined else option.artist_boost %}
-- One row per asker and heard song.
heard_artists AS (
    SELECT user_key, song_key AS heard_key, artist_key, weight
    FROM {{ store }}.catalogue
    JOIN heard USING (song_key)
),

-- One row per song of a heard artist: what is added to its similarity with that artist's songs.
-- A song with much of its artist's listens gets more, and a large catalogue does not flood a list.
boosts AS (
    SELECT
        song_key,
        artist_key,
        {{ artist_boost }} * sqrt(listeners / sum(listeners) OVER (PARTITION BY artist_key)) AS boost
    FROM {{ store }}.song_counts
    JOIN (FROM {{ store }}.catalogue SEMI JOIN heard_artists USING (artist_key)) USING (song_key)
),

-- One row per asker and such song, for all that they heard of its artist.
artist_terms AS (
    SELECT user_key, song_key, weight, boost AS similarity
    FROM boosts
    JOIN (
        SELECT user_key, artist_key, sum(weight) AS weight
        FROM heard_artists
        GROUP BY user_key, artist_key
    ) USING (artist_key)
),
