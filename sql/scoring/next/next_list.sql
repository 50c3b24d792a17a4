{% from "method/4_mean.sql" import sums %}
{% from "method/next/4_seeds.sql" import terms, weighed %}
{% from "method/next/5_fill.sql" import filled %}
{% from "method/reasons.sql" import WHY, shares with context %}
{% from "scoring/parameters.sql" import FILTERS, NEXT_BY_NAME, NEXT_MODEL, arguments_for %}
-- One row per song on the list of what to play after `played`, which has song_key and step.
-- `heard` has asker and song_key for each song that the filters take as heard. If it `has_parts`,
-- `played` has the part and through_artist of each song that stands for a step.
CREATE OR REPLACE MACRO {{ store }}.next_list(played, heard, n, why, {{ FILTERS }}, {{ NEXT_MODEL }}, indexed, has_parts) AS TABLE
WITH own_seeds AS (
    {{ weighed("query_table(played)", NEXT_BY_NAME) | indent }}
),

-- Each step is weighed as one song would be.
step_weights AS (
    {{ weighed("(SELECT DISTINCT step, step AS song_key FROM query_table(played))", NEXT_BY_NAME) | indent }}
),

next_parts AS MATERIALIZED (
    SELECT asker, play.song_key, through_artist, sum(weight * part) AS weight
    FROM query_table(played) AS play JOIN step_weights ON step_weights.song_key = play.step
    WHERE part > 0
    GROUP BY asker, play.song_key, through_artist
),

part_seeds AS (SELECT asker, song_key, sum(weight) AS weight FROM next_parts GROUP BY asker, song_key),

seeds AS MATERIALIZED (
    SELECT {{ store }}.unplanned(asker) AS asker, song_key, weight
    FROM query_table(CASE WHEN has_parts THEN 'part_seeds' ELSE 'own_seeds' END)
),

next_terms AS (
    {{ terms("%s.followers_of('seeds', %s, indexed)" % (store, NEXT_MODEL), "seeds", NEXT_BY_NAME) | indent }}
),

candidates AS (
    FROM {{ store }}.allowed_songs({{ FILTERS }})
    JOIN (
        {{ sums("next_terms", false) | indent(8) }}
    ) USING (song_key)
    ANTI JOIN {{ store }}.hidden_songs(heard, {{ FILTERS }}) USING (asker, song_key)
),

followed AS MATERIALIZED (FROM {{ store }}.best_songs('candidates', n, max_per_artist, false)),

-- With a full list these are empty, and nothing more is counted.
short_askers AS MATERIALIZED (SELECT {{ store }}.unplanned(0) AS asker, 0 AS slack FROM followed HAVING count(*) < n),
short_seeds AS MATERIALIZED (
    SELECT asker, song_key, listeners, weight
    FROM {{ store }}.song_counts JOIN (FROM seeds JOIN short_askers USING (asker)) USING (song_key)
),

jaccard_terms AS (FROM {{ store }}.method_terms('short_seeds', {{ arguments_for(jaccard) }})),

jaccard_sums AS (
    SELECT asker, song_key, total AS at_least, total AS at_most
    FROM (
        {{ sums("jaccard_terms", false) | indent(8) }}
    )
),

spare_candidates AS (
    SELECT *, at_least AS total
    FROM {{ store }}.contenders('short_askers', heard, 'jaccard_sums', n, true, false, {{ FILTERS }})
),

spare AS (FROM {{ store }}.best_songs('spare_candidates', n, max_per_artist, false)),

listed AS (
    {{ filled("followed", "spare", "n", "max_per_artist") | indent }}
),

listed_terms AS (
    FROM next_terms SEMI JOIN followed USING (song_key)
    UNION ALL
    FROM jaccard_terms SEMI JOIN (FROM listed WHERE source = 'jaccard') USING (song_key)
),

song_shares AS (
    {{ shares("listed_terms", "seeds") | indent }}
),

with_reasons AS (
    SELECT listed.*, {{ WHY | indent }} AS why_text, coalesce(reasons, []) AS reasons
    FROM listed
    LEFT JOIN {{ store }}.strongest_reasons('song_shares', CASE WHEN has_parts THEN 'next_parts' END) USING (asker, song_key)
),

without_reasons AS (SELECT *, NULL AS why_text, NULL AS reasons FROM listed)

SELECT
    rank, song_key, song_id, title, artist, total / (SELECT sum(weight) FROM seeds) AS score, source,
    why_text, reasons
FROM {{ store }}.catalogue
JOIN query_table(CASE WHEN why THEN 'with_reasons' ELSE 'without_reasons' END) USING (song_key);
