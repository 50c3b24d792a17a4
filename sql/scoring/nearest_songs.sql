{% from "method/1_listeners.sql" import heard with context %}
{% from "scoring/parameters.sql" import FILTERS, IS_PLAIN, MODEL, is_model %}
{% set is_plain = is_model(jaccard, groups.similarity) %}
-- One row per song among the n most similar to the one song in `plays`.
CREATE OR REPLACE MACRO {{ store }}.nearest_songs(plays, path, n, {{ FILTERS }}, {{ MODEL }}) AS TABLE
WITH heard AS MATERIALIZED (
    {{ heard("query_table(plays)", "none") | indent }}
),

one_asker AS (SELECT asker, 0 AS slack FROM heard),
song_terms AS (FROM {{ store }}.terms('heard', path, {{ MODEL }})),

boosted_terms AS (
    SELECT asker, song_key, max(shared_listeners) AS shared_listeners, sum(similarity) AS similarity
    FROM song_terms
    GROUP BY asker, song_key
),

similarities AS (
    SELECT asker, song_key, shared_listeners, similarity AS at_least, similarity AS at_most
    FROM query_table(CASE WHEN artist_boost > 0 THEN 'boosted_terms' ELSE 'song_terms' END)
),

exact_songs AS (
    SELECT *, at_least AS total
    FROM {{ store }}.contenders('one_asker', 'heard', 'similarities', n, false, {{ is_plain }}, {{ FILTERS }})
),

-- A deep list leaves few songs in the running, unless the answer reaches below its cutoff.
slack_asker AS (FROM {{ store }}.slack_askers('one_asker', 'heard', {{ IS_PLAIN }})),
bounds AS (FROM {{ store }}.deep_sums('heard', {{ MODEL }})),

doubtful_songs AS MATERIALIZED (
    FROM {{ store }}.contenders('slack_asker', 'heard', 'bounds', n, true, {{ is_plain }}, {{ FILTERS }})
    WHERE at_most > 0
),

verified_songs AS (
    FROM doubtful_songs
    JOIN (
        SELECT song_key, max(shared_listeners) AS shared_listeners, sum(similarity) AS total
        FROM {{ store }}.verified_terms('heard', 'doubtful_songs', {{ MODEL }})
        GROUP BY song_key
    ) USING (song_key)
),

nearest_old AS (
    FROM {{ store }}.best_songs(
        CASE WHEN path = 'deep_sums' THEN 'verified_songs' ELSE 'exact_songs' END,
        n, max_per_artist, {{ is_plain }}
    )
),

nearest_all AS (FROM {{ store }}.with_new_songs('nearest_old', 'heard', 'heard', n, artist_boost, {{ FILTERS }}))

SELECT
    rank, song_id, title, artist,
    coalesce(shared_listeners, CASE WHEN NOT indexed AND measure <> 'ease' THEN 0 END) AS shared_listeners,
    total AS similarity
FROM {{ store }}.named_entries(CASE WHEN artist_boost > 0 THEN 'nearest_all' ELSE 'nearest_old' END, artist_boost > 0);
