{% from "method/5_rank.sql" import rounded %}
-- The nearest songs by plain Jaccard, for a question with no options that a current index can answer.
CREATE OR REPLACE MACRO {{ store }}.plain_similar(song, n, by_id) AS TABLE
WITH wanted AS MATERIALIZED (SELECT song AS songrec_argument, n AS songrec_length),

nearest AS MATERIALIZED (
    SELECT rank::BIGINT AS rank, other_key, shared_listeners::BIGINT AS shared_listeners, similarity
    FROM {{ store }}.neighbours
    JOIN {{ store }}.find_songs((SELECT songrec_argument FROM wanted)::VARCHAR, false, are_ids := by_id) USING (song_key)
    WHERE rank BETWEEN 1 AND (SELECT songrec_length FROM wanted)
    LIMIT {{ state.index.k if state.index else 0 }} -- This drops no row. It shows the planner which side of the next join is small.
)

SELECT rank, song_id, title, artist, shared_listeners, {{ rounded("similarity", true) }} AS similarity
FROM {{ store }}.catalogue JOIN nearest ON song_key = other_key;
