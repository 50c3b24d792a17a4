{% macro similarity(heard, candidate) -%}
{{ store }}.raised({{ store }}.base_similarity(
            overlap, {{ heard }}, {{ candidate }}, '{{ model.measure }}', {{ model.shrink }},
            {{ model.alpha | literal }}, {{ model.beta | literal }}
        ), {{ model.power }})
{%- endmacro %}
{% set partners = tier_last + 1 %}
-- The pairs of one block of songs that may belong in the index: one row per song and neighbour.
--
-- Songs are taken in tiers, most popular first. A pair from two tiers is counted once, with the
-- later song, and serves both: the later song keeps its best so far, and the earlier song takes the
-- pair only if it reaches the floor that its own block left.
WITH co_listens AS (
    SELECT
        listens.song_key,
        {{ store }}.listener_weight(len(song_keys), {{ model.alpha | literal }}) AS weight,
        unnest(song_keys) AS other_key
    FROM {{ store }}.histories
    JOIN {{ store }}.listens USING (user_key)
    WHERE listens.song_key BETWEEN {{ first }} AND {{ last }}
),

counted AS (
    SELECT
        -- One number for the pair. The remainder changes nothing, but shows the planner the range,
        -- so that it counts in an array where the pairs are dense.
        ((song_key - {{ first }})::BIGINT * {{ partners }} + other_key)::UBIGINT
            {{ "%% %d" % slots if slots else "" }} AS pair_number,
        count(*) AS shared_listeners,
        {{ "sum(weight)" if model.measure == "rp3beta" else "count(*)" }} AS overlap
    FROM co_listens
    WHERE other_key < {{ partners }}
    GROUP BY pair_number
),

pairs AS MATERIALIZED (
    SELECT
        song.song_key,
        other.song_key AS other_key,
        shared_listeners::INTEGER AS shared_listeners,
        {{ similarity("song.listeners", "other.listeners") }} AS similarity,
        {{ similarity("other.listeners", "song.listeners") }} AS similarity_back
    FROM counted
    JOIN (FROM {{ store }}.song_counts WHERE song_key BETWEEN {{ first }} AND {{ last }}) AS song
        ON song.song_key = (pair_number // {{ partners }})::INTEGER + {{ first }}
    JOIN (FROM {{ store }}.song_counts WHERE song_key < {{ partners }}) AS other
        ON other.song_key = (pair_number % {{ partners }})::INTEGER
),

-- One more than the depth, since a song is its own neighbour. The margin keeps ties.
floors AS (
    SELECT song_key, coalesce(max(similarity, {{ depth + 1 }})[{{ depth + 1 }}], 0) * (1 - 1e-6) AS floor
    FROM pairs
    GROUP BY song_key
)

SELECT song_key, other_key, shared_listeners, similarity, floor
FROM pairs
JOIN floors USING (song_key)
WHERE similarity >= floor OR other_key = song_key
{% if earlier_floors %}
UNION ALL
SELECT other_key, pairs.song_key, shared_listeners, similarity_back, NULL
FROM pairs
JOIN read_parquet({{ earlier_floors | map("exact_path") | list | literal }}) AS earlier
    ON earlier.song_key = other_key
WHERE similarity_back >= floor
{% endif %}
