{% from "method/1_listeners.sql" import heard with context %}
{% from "method/4_mean.sql" import sums, total_weights %}
{% from "method/reasons.sql" import WHY with context %}
{% from "method/artist_seeds.sql" import known %}
{% from "scoring/parameters.sql" import FILTERS, IS_PLAIN, MODEL, arguments_for %}
{# A heard song with a weight of 0 is only in `plays`. #}
{% set KNOWN = "CASE WHEN parts IS NOT NULL THEN 'known_songs' WHEN weighting = 'plays' THEN plays ELSE 'heard' END" %}
-- One row per asker and song on their list. `askers` has asker, and `plays` has asker,
-- song_key and play_count. `parts` is given if a seed may be an artist.
CREATE OR REPLACE MACRO {{ store }}.recommendations(
    askers, plays, path, n, why, {{ FILTERS }}, {{ MODEL }}, parts := NULL
) AS TABLE
WITH heard AS MATERIALIZED (
    {{ heard("query_table(plays)", "weighting") | indent }}
),

known_songs AS ({{ known("query_table(parts)", "new_artists") }}),
song_sums AS (FROM {{ store }}.sums('heard', path, {{ MODEL }}, parts := parts)),

-- Only deep lists leave any slack.
slack_askers AS (FROM {{ store }}.slack_askers(askers, 'heard', {{ IS_PLAIN }})),

exact_askers AS (SELECT asker, 0 AS slack FROM query_table(askers)),

contenders AS MATERIALIZED (
    FROM {{ store }}.contenders(
        CASE WHEN path = 'deep_sums' THEN 'slack_askers' ELSE 'exact_askers' END,
        {{ KNOWN }},
        'song_sums', n, true, {{ IS_PLAIN }}, {{ FILTERS }}
    )
),

exact_songs AS (SELECT *, at_least AS total FROM contenders),

-- Bounds leave few contenders, whose terms are then counted. For plain Jaccard, counting them all
-- is quicker than looking some up.
doubtful_songs AS (FROM contenders WHERE at_most > 0),
counted_terms AS (FROM {{ store }}.terms_of_songs('heard', 'doubtful_songs', {{ arguments_for(jaccard) }})),
verified_terms AS (FROM {{ store }}.verified_terms('heard', 'doubtful_songs', {{ MODEL }}, parts := parts)),

verified_songs AS (
    SELECT contenders.*, coalesce(total, 0) AS total
    FROM contenders
    LEFT JOIN (
        {{ sums("query_table(CASE WHEN %s THEN 'counted_terms' ELSE 'verified_terms' END)" % IS_PLAIN, IS_PLAIN) | indent(8) }}
    ) USING (asker, song_key)
),

listed_old AS (
    FROM {{ store }}.best_songs(
        CASE WHEN path LIKE '%terms' THEN 'exact_songs' ELSE 'verified_songs' END,
        n, max_per_artist, {{ IS_PLAIN }}
    )
),

listed_all AS (FROM {{ store }}.with_new_songs('listed_old', 'heard', {{ KNOWN }}, n, artist_boost, {{ FILTERS }})),
listed AS (FROM query_table(CASE WHEN artist_boost > 0 THEN 'listed_all' ELSE 'listed_old' END)),
song_shares AS (FROM {{ store }}.shares('heard', 'listed', {{ MODEL }}, parts := parts)),

with_reasons AS (
    SELECT listed.*, {{ WHY | indent }} AS why_text, coalesce(reasons, []) AS reasons
    FROM listed
    LEFT JOIN {{ store }}.strongest_reasons('song_shares', parts) USING (asker, song_key)
),

without_reasons AS (SELECT *, NULL AS why_text, NULL AS reasons FROM listed)

SELECT
    asker, rank, song_id, title, artist, coalesce(total / total_weight, 0) AS score,
    why_text, reasons
FROM {{ store }}.named_entries(CASE WHEN why THEN 'with_reasons' ELSE 'without_reasons' END, artist_boost > 0)
LEFT JOIN ({{ total_weights("heard") }}) USING (asker);
