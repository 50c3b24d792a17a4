-- One row per row of `explained` and heard song that adds to its score, by the call's method.
{% with rows = "explained", counted_for = "explained_heard" %}
explained_heard AS (
    FROM query_table(CASE WHEN {{ option.is_ease }} THEN 'unlearned_heard' ELSE 'heard' END)
),

{% include "scoring/terms.sql" %}
{% endwith %}


explained_listed_terms AS (FROM listed_terms SEMI JOIN explained USING (user_key, song_key)),

explained_learned_terms AS (FROM explained_listed_terms UNION ALL FROM explained_counted_terms),

measured_reasons AS NOT MATERIALIZED (
    SELECT user_key, song_key, heard_key, shared_listeners, weight, similarity
    FROM query_table(CASE
        WHEN {{ option.is_ease }} THEN 'explained_learned_terms'
        WHEN indexed THEN 'explained_listed_terms'
        ELSE 'explained_counted_terms'
    END)
),

boosted_reasons AS (
    SELECT
        user_key,
        song_key,
        heard_key,
        max(shared_listeners) AS shared_listeners,
        weight,
        sum(similarity) AS similarity
    FROM (
        FROM measured_reasons
        UNION ALL
        SELECT user_key, song_key, heard_key, NULL, weight, boost
        FROM explained
        JOIN boosts USING (song_key)
        JOIN heard_artists USING (user_key, artist_key)
    )
    GROUP BY user_key, song_key, heard_key, weight
),

reasons AS (
    SELECT
        user_key,
        song_key,
        heard_key,
        shared_listeners,
        similarity,
        weight * similarity / total_weight AS share
    FROM query_table(CASE
        WHEN {{ option.is_boosted }} THEN 'boosted_reasons'
        ELSE 'measured_reasons'
    END)
    JOIN heard_totals USING (user_key)
),
