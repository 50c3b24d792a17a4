{% from "method/other_terms.sql" import boosted with context %}
{% from "scoring/parameters.sql" import IS_PLAIN, MODEL %}
-- Bounds on the sums, from the index of the same measure. Popular songs have deep lists there, and a
-- song missing from a list has at most that list's cutoff. The other heard songs have few listeners,
-- and are counted, or for plain Jaccard bounded.
-- A song with no row has at most the weighted sum of the cutoffs: the asker's slack.
CREATE OR REPLACE MACRO {{ store }}.deep_sums(heard, {{ MODEL }}, parts := NULL) AS TABLE
WITH deep AS MATERIALIZED (FROM {{ store }}.deep_heard(heard, {{ IS_PLAIN }})),
shallow AS (FROM query_table(heard) ANTI JOIN deep USING (asker, song_key)),
shallow_bounds AS (FROM {{ store }}.bounded_sums('shallow')),
shallow_terms AS (FROM {{ store }}.method_terms('shallow', {{ MODEL }})),
counted_terms AS (FROM {{ store }}.apart_from_self('shallow_terms', parts)),

deep_terms AS (
    SELECT asker, song_key AS heard_key, other_key AS song_key, weight, similarity, cutoff
    FROM {{ store }}.neighbours
    JOIN deep USING (song_key)
),

boosted_terms AS (
    FROM counted_terms
    UNION ALL (
        {{ boosted("query_table(heard)", "artist_boost", "false") | indent(8) }}
    )
),

exact_terms AS (
    SELECT asker, song_key, weight * similarity AS at_least, weight * similarity AS at_most
    FROM query_table(CASE WHEN artist_boost > 0 THEN 'boosted_terms' ELSE 'counted_terms' END)
),

bounds AS (
    SELECT asker, song_key, weight * similarity AS at_least, weight * (similarity - cutoff) AS past_slack
    FROM {{ store }}.apart_from_self('deep_terms', parts)
    UNION ALL
    FROM query_table(CASE WHEN {{ IS_PLAIN }} THEN 'shallow_bounds' ELSE 'exact_terms' END)
)

SELECT asker, song_key, at_least, past_slack + coalesce(slack, 0) AS at_most
FROM (
    SELECT asker, song_key, sum(at_least) AS at_least, sum(past_slack) AS past_slack
    FROM bounds
    GROUP BY asker, song_key
)
LEFT JOIN (SELECT asker, sum(weight * cutoff) AS slack FROM deep GROUP BY asker) USING (asker);
