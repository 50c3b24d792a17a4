{% import "method/artists.sql" as artists with context %}
{% from "scoring/parameters.sql" import BY_NAME %}
{% set BITS = "user_key >> 10 AS block, bitstring_agg(user_key & 1023, 0, 1023)" %}
{% set IS_PACKED = "measure <> 'rp3beta' AND place <= 1000" %}
-- One row per artist of `songs` who shares a listener with `fans`: the exact similarity.
-- `songs` has song_key, artist_key, and a `place` that differs from artist to artist.
-- A bit for each user is several times as fast as DISTINCT. But it holds no weight, and takes too
-- much memory for more than the first places.
CREATE OR REPLACE MACRO {{ store }}.artist_similarities(songs, fans, {{ groups.counted | join(", ") }}) AS TABLE
WITH packed_songs AS (FROM query_table(songs) WHERE {{ IS_PACKED }}),
other_songs AS (FROM query_table(songs) WHERE NOT ({{ IS_PACKED }})),

listener_blocks AS (
    SELECT place, {{ BITS }} AS listener_bits
    FROM {{ store }}.listens JOIN packed_songs USING (song_key)
    GROUP BY place, user_key >> 10
),

fan_blocks AS (SELECT {{ BITS }} AS fan_bits FROM query_table(fans) GROUP BY user_key >> 10),

intersections AS (
    SELECT artist_key, listeners, shared_listeners, shared_listeners AS overlap
    FROM (
        SELECT
            place,
            sum(bit_count(listener_bits))::BIGINT AS listeners,
            sum(bit_count(listener_bits & fan_bits))::BIGINT AS shared_listeners
        FROM listener_blocks LEFT JOIN fan_blocks USING (block)
        GROUP BY place
    )
    JOIN (SELECT DISTINCT place, artist_key FROM packed_songs) USING (place)
    UNION ALL (
        {{ artists.intersections("other_songs", "query_table(fans)", BY_NAME) | indent(8) }}
    )
)

{{ artists.similarities("intersections", "query_table(fans)", BY_NAME) }};
