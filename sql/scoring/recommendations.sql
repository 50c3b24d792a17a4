{% from "method/1_listeners.sql" import heard with context %}
{% from "method/4_mean.sql" import sums, total_weights %}
{% from "method/reasons.sql" import WHY, strongest with context %}
{% from "scoring/parameters.sql" import FILTERS, IS_PLAIN, MODEL, arguments_for %}
-- One row per asker and song on their list. `askers` has asker, and `plays` has asker,
-- song_key and play_count.
CREATE OR REPLACE MACRO {{ store }}.recommendations(
    askers, plays, path, n, why, {{ FILTERS }}, {{ MODEL }}
) AS TABLE
WITH heard AS MATERIALIZED (
    {{ heard("query_table(plays)", "weighting") | indent }}
),

song_sums AS (FROM {{ store }}.sums('heard', path, {{ MODEL }})),

-- Only deep lists leave any slack.
slack_askers AS (FROM {{ store }}.slack_askers(askers, 'heard', {{ IS_PLAIN }})),

exact_askers AS (SELECT asker, 0 AS slack FROM query_table(askers)),

contenders AS MATERIALIZED (
    FROM {{ store }}.contenders(
        CASE WHEN path = 'deep_sums' THEN 'slack_askers' ELSE 'exact_askers' END,
        -- A heard song with a weight of 0 is only in `plays`.
        CASE WHEN weighting = 'plays' THEN plays ELSE 'heard' END,
        'song_sums', n, true, {{ IS_PLAIN }}, {{ FILTERS }}
    )
),

exact_songs AS (SELECT *, at_least AS total FROM contenders),

-- Bounds leave few contenders, whose terms are then counted. For plain Jaccard, counting them all
-- is quicker than looking some up.
doubtful_songs AS (FROM contenders WHERE at_most > 0),
counted_terms AS (FROM {{ store }}.terms_of_songs('heard', 'doubtful_songs', {{ arguments_for(jaccard) }})),
verified_terms AS (FROM {{ store }}.verified_terms('heard', 'doubtful_songs', {{ MODEL }})),

verified_songs AS (
    SELECT contenders.*, coalesce(total, 0) AS total
    FROM contenders
    LEFT JOIN (
        {{ sums("query_table(CASE WHEN %s THEN 'counted_terms' ELSE 'verified_terms' END)" % IS_PLAIN, IS_PLAIN) | indent(8) }}
    ) USING (asker, song_key)
),

listed AS (
    FROM {{ store }}.best_songs(
        CASE WHEN path LIKE '%terms' THEN 'exact_songs' ELSE 'verified_songs' END,
        n, max_per_artist, {{ IS_PLAIN }}
    )
),

with_reasons AS (
    SELECT listed.*, {{ WHY | indent }} AS why_text, coalesce(reasons, []) AS reasons
    FROM listed
    LEFT JOIN (
        {{ strongest("%s.shares('heard', 'listed', %s)" % (store, MODEL)) | indent(8) }}
    ) USING (asker, song_key)
),

without_reasons AS (SELECT *, NULL AS why_text, NULL AS reasons FROM listed)

SELECT
    asker, rank, song_id, title, artist, coalesce(total / total_weight, 0) AS score,
    why_text, reasons
FROM {{ store }}.catalogue
JOIN query_table(CASE WHEN why THEN 'with_reasons' ELSE 'without_reasons' END) USING (song_key)
LEFT JOIN ({{ total_weights("heard") }}) USING (asker);
