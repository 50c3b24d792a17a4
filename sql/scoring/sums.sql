-- One row per asker and song with a term: bounds on the weighted sum of its similarities.
-- Where every term is known, the two bounds are equal.

-- The heard songs that have a deep list in the index.
-- The cutoffs of a very long history add up to a looser bound than bounded_sums gives alone.
deep_heard AS (
    SELECT user_key, song_key, cutoff
    FROM {{ store }}.cutoffs
    JOIN heard USING (song_key)
    SEMI JOIN (FROM heard_totals WHERE total_weight <= {{ longest_deep_history }}) USING (user_key)
),

undeep_heard AS (FROM heard ANTI JOIN deep_heard USING (user_key, song_key)),

-- The heard songs that are scored from the listens, because no table has their pairs.
live_heard AS (
    FROM query_table(CASE
        WHEN {{ option.is_ease }} THEN 'unlearned_heard'
        WHEN {{ uses_deep_lists }} THEN 'undeep_heard'
        ELSE 'heard'
    END)
),

{% include "scoring/counted_pairs.sql" %}


counted_terms AS NOT MATERIALIZED (
    SELECT user_key, counted_pairs.song_key, weight, similarity
    FROM counted_pairs
    JOIN live_heard ON live_heard.song_key = heard_key
),

{% set packs = one_asker and state.is_large %}
{% if packs %}
{% include "scoring/packed_terms.sql" %}


{% endif %}
learned_terms AS (
    SELECT user_key, song_key, weight, similarity FROM listed_terms UNION ALL FROM counted_terms
),

measured_terms AS NOT MATERIALIZED (
    SELECT user_key, song_key, weight, similarity
    FROM query_table(CASE
        WHEN {{ option.is_ease }} THEN 'learned_terms'
        WHEN indexed THEN 'listed_terms'
        ELSE '{{ "packed_terms" if packs else "counted_terms" }}'
    END)
),

boosted_terms AS (FROM measured_terms UNION ALL FROM artist_terms),

complete_sums AS (
    SELECT
        user_key,
        song_key,
        {{ store }}.added(weight * similarity, {{ is_plain }}) AS at_least,
        at_least AS at_most
    FROM query_table(CASE
        WHEN {{ option.is_boosted }} THEN 'boosted_terms'
        ELSE 'measured_terms'
    END)
    GROUP BY user_key, song_key
),

{% include "scoring/bounded_sums.sql" %}


{% if state.has_deep_lists %}
{% include "scoring/deep_sums.sql" %}


{% endif %}
sums AS (
    FROM query_table(CASE
        WHEN {{ uses_deep_lists }} THEN 'deep_sums'
        WHEN {{ is_bounded }} THEN 'bounded_sums'
        ELSE 'complete_sums'
    END)
),
