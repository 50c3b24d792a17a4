{% from "method/3_similarity.sql" import formula, listener_weight, overlap, walks %}
{% set model = model.values() %}
{% set partners = tier_last + 1 %}
{% set cells = (last - first + 1) * partners %}
{% set is_dense = cells < dense_cells %}
{% set number_type = "UINTEGER" if cells < 2 ** 32 else "UBIGINT" %}
-- The pairs of one block of songs that may belong in the index: one row per song and neighbour.
--
-- Songs are taken in tiers, most popular first. A pair from two tiers is counted once, with the
-- later song, and serves both: the later song keeps its best so far, and the earlier song takes the
-- pair only if it reaches the floor that its own block left.
WITH co_listens AS (
    SELECT
        ((song_key - {{ first }})::BIGINT * {{ partners }})::{{ number_type }} AS row_start,
        {{ listener_weight(model.alpha) if walks(model) else 1 }} AS listener_weight,
        unnest(song_keys) AS other_key
    FROM {{ store }}.histories
    JOIN (FROM {{ store }}.listens WHERE song_key BETWEEN {{ first }} AND {{ last }})
        USING (user_key)
),

-- A pair is one number: its cell in the block's matrix. In a dense block, a remainder that changes
-- nothing shows the planner the range, so that it counts in an array.
counted AS (
    SELECT
        (row_start + other_key::{{ number_type }}){{ " %% %d" % cells if is_dense }} AS cell,
        count(*) AS shared_listeners,
        {{ overlap(model) }} AS overlap
    FROM co_listens
    WHERE other_key < {{ partners }}
    GROUP BY cell
),

partners AS (
    SELECT
        song_key AS other_key,
        listeners AS other_listeners,
        {{ "floor" if earlier_floors else "NULL" }} AS other_floor
    FROM (FROM {{ store }}.song_counts WHERE song_key < {{ partners }})
{% if earlier_floors %}
    LEFT JOIN read_parquet({{ earlier_floors | map("exact_path") | list | literal }}, hive_partitioning = false)
        USING (song_key)
{% endif %}
),

pairs AS MATERIALIZED (
    SELECT
        song_key,
        other_key,
        shared_listeners::INTEGER AS shared_listeners,
        {{ formula(model, "overlap", "listeners", "other_listeners") }} AS similarity,
        {{ formula(model, "overlap", "other_listeners", "listeners") }} AS similarity_back,
        similarity_back >= other_floor AS serves_other
    FROM (
        SELECT
            (cell // {{ partners }})::INTEGER + {{ first }} AS song_key,
            (cell % {{ partners }})::INTEGER AS other_key,
            shared_listeners,
            overlap
        FROM counted
    )
    JOIN (FROM {{ store }}.song_counts WHERE song_key BETWEEN {{ first }} AND {{ last }})
        USING (song_key)
    JOIN partners USING (other_key)
),

{% with rows = "pairs" %}{% include "bulk/floors.sql" %}{% endwith %}


SELECT song_key, other_key, shared_listeners, similarity, floor
FROM pairs
JOIN floors USING (song_key)
-- Not a comparison of the two sides, which would join the condition and slow the join.
WHERE if(other_key = song_key, 0, similarity - floor) >= 0
UNION ALL
SELECT other_key, song_key, shared_listeners, similarity_back, NULL FROM pairs WHERE serves_other
