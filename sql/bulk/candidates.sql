{% import "method/new_songs.sql" as new with context %}
{% from "bulk/asking.sql" import filter_values with context %}
-- One row per song key, in order: its place in the tie rule, or -1 if the filters rule it out, and
-- a number for its artist. Then one row per new song that a boost can list, with its key, the key
-- of a heard song by its artist, and what it gains from that.
WITH candidates AS (
    SELECT range AS place, popularity_rank, artist_group, 0 AS new_key, 0 AS sibling, 0 AS gain
    FROM range({{ state.sizes.song_keys }})
    LEFT JOIN {{ store }}.allowed_songs({{ filter_values() }}) ON song_key = range
{% if model.artist_boost and not filters.get("new_artists") %}
    UNION ALL (
        WITH one_song_each AS (
            SELECT min(song_key) AS asker, min(song_key) AS song_key, 1 AS weight
            FROM {{ store }}.catalogue
            GROUP BY artist_key
        ),

        gains AS MATERIALIZED (
            {{ new.gains("one_song_each", model.artist_boost | literal, "false") | indent(12) }}
        )

        SELECT {{ state.sizes.song_keys }} - song_key, popularity_rank, artist_group, song_key, asker, similarity
        FROM {{ store }}.allowed_new_songs('gains', {{ filter_values() }}) JOIN gains USING (artist_key)
    )
{% endif %}
)

SELECT
    coalesce(popularity_rank, -1)::INTEGER,
    (dense_rank() OVER (ORDER BY artist_group) - 1)::INTEGER,
    new_key::INTEGER, sibling::INTEGER, gain::DOUBLE
FROM candidates
ORDER BY place
