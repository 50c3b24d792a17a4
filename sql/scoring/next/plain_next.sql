{% from "method/2_intersections.sql" import intersections with context %}
{% from "method/3_similarity.sql" import similarities with context %}
{% from "method/5_rank.sql" import best, rounded %}
{% from "method/next/4_seeds.sql" import similarity, weighed %}
{% from "method/next/5_fill.sql" import SPARE_SOURCE %}
{% set model = state.next_model or sequence.NextModel() %}
-- next_list from the index, for a question with no options. It has far less to plan.
CREATE OR REPLACE MACRO {{ store }}.plain_next(played, n) AS TABLE
WITH seeds AS MATERIALIZED (
    {{ weighed("query_table(played)", model) | indent }}
),

sums AS (
    SELECT {{ store }}.unplanned(other_key) AS song_key, sum(weight * {{ similarity("strength", model) }}) AS total
    FROM {{ store }}.followers JOIN seeds USING (song_key)
    GROUP BY ALL
),

followed AS MATERIALIZED (
    {{ best("%s.song_counts JOIN (FROM sums ANTI JOIN query_table(played) USING (song_key)) USING (song_key)" % store, "n", false) | indent }}
),

-- With a full list this is empty, and nothing more is counted.
short_seeds AS MATERIALIZED (
    FROM {{ store }}.song_counts JOIN (FROM seeds WHERE (SELECT count(*) FROM followed) < n) USING (song_key)
),

intersections AS (
    {{ intersections("short_seeds", jaccard) | indent }}
),

terms AS (
    SELECT song_key, popularity_rank, total, 0 AS spare FROM followed
    UNION ALL
    SELECT song_key, popularity_rank, 0, weight * similarity
    FROM (
        {{ similarities("intersections", jaccard) | indent(8) }}
    )
    JOIN (SELECT song_key AS heard_key, weight FROM seeds) USING (heard_key)
    UNION ALL
    SELECT song_key, popularity_rank, 0, 0 FROM {{ store }}.song_counts
    WHERE popularity_rank <= n + (SELECT count(*) FROM query_table(played))
),

listed AS (
    SELECT song_key, popularity_rank, {{ rounded("sum(total)", false) }} AS score,
        CASE WHEN sum(total) = 0 THEN {{ rounded("sum(spare)", false) }} END AS spare_sum
    FROM terms ANTI JOIN query_table(played) USING (song_key)
    GROUP BY song_key, popularity_rank
    ORDER BY 3 DESC, 4 DESC, popularity_rank
    LIMIT n
)

SELECT
    row_number() OVER (ORDER BY listed.score DESC, spare_sum DESC, popularity_rank) AS rank,
    song_id, title, artist, listed.score / (SELECT sum(weight) FROM seeds) AS score,
    CASE WHEN listed.score > 0 THEN 'sequence' ELSE {{ SPARE_SOURCE.format(total="spare_sum") }} END AS source
{% if state.next_model %}
    , {{ model | string | literal }} AS model
{% endif %}
FROM {{ store }}.catalogue JOIN listed USING (song_key);
