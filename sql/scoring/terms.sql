{# `rows` is a CTE of (user_key, song_key). Defines <rows>_terms. #}
{% set name = rows ~ "_" %}
-- One row per row of {{ rows }} and heard song that adds to its score. Counting starts from both
-- songs' listeners, so the work is small when {{ rows }} is.
{{ name }}listens AS NOT MATERIALIZED (
    SELECT song_key, user_key, 1 AS weight
    FROM {{ store }}.listens
    WHERE song_key IN (SELECT song_key FROM {{ rows }})
),

{{ name }}weighted_listens AS (
    SELECT
        song_key,
        user_key,
        {{ store }}.listener_weight(len(song_keys), {{ option.setting("alpha") }}) AS weight
    FROM {{ store }}.histories
    JOIN {{ name }}listens USING (user_key)
),

-- One number for the pair, which also keeps the planner from grouping each side before the join.
{{ name }}overlaps AS (
    SELECT
        heard_listens.song_key::BIGINT * 4294967296 + song_listens.song_key AS pair,
        count(*) AS shared_listeners,
        {{ option.overlap("weight") }} AS overlap
    FROM query_table(
        if({{ option.measure }} = 'rp3beta', '{{ name }}weighted_listens', '{{ name }}listens')
    ) AS song_listens
    JOIN {{ store }}.listens AS heard_listens USING (user_key)
    WHERE heard_listens.song_key IN (SELECT song_key FROM {{ counted_for }})
    GROUP BY pair
),

{{ name }}counted_terms AS (
    SELECT
        wanted.user_key,
        wanted.song_key,
        heard_song.song_key AS heard_key,
        shared_listeners,
        heard_song.weight,
        {{ option.similarity("overlap", "heard_song.listeners", "wanted.listeners") }} AS similarity
    FROM {{ name }}overlaps
    JOIN {{ rows }} AS wanted ON wanted.song_key = (pair & 4294967295)::INTEGER
    -- As one condition, so that the planner cannot pair every heard song with every wanted one first.
    JOIN {{ counted_for }} AS heard_song
        ON heard_song.user_key::BIGINT * 4294967296 + heard_song.song_key
            = wanted.user_key::BIGINT * 4294967296 + (pair >> 32)
),
