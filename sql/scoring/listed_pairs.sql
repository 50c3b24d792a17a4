-- One row per song and neighbour in the table that an approximate call reads.
indexed_pairs AS NOT MATERIALIZED (
    FROM {{ store }}.neighbours WHERE rank <= {{ state.index.k if state.index else 0 }}
),

learned_pairs AS NOT MATERIALIZED (FROM {{ store }}.weights),

listed_terms AS NOT MATERIALIZED (
    SELECT
        user_key,
        other_key AS song_key,
        song_key AS heard_key,
        shared_listeners,
        weight,
        similarity
    FROM query_table(CASE WHEN {{ option.is_ease }} THEN 'learned_pairs' ELSE 'indexed_pairs' END)
    JOIN heard USING (song_key)
),

-- The histories in which EASE knows no song. They are scored by Jaccard.
unlearned_heard AS (
    FROM heard
    WHERE user_key NOT IN (SELECT user_key FROM {{ store }}.weights JOIN heard USING (song_key))
),
