{# Gives `best`, from `heard`, `candidates` and `hidden`. #}
{% from "method/2_intersections.sql" import intersections with context %}
{% from "method/3_similarity.sql" import similarities with context %}
{% from "method/4_mean.sql" import sums with context %}
{% from "method/5_rank.sql" import best with context %}
{% from "method/next/3_followers.sql" import followers_of with context %}
{% from "method/next/4_seeds.sql" import similarity %}
{% from "method/next/6_fill.sql" import filled with context %}
followers AS (
    {{ followers_of("heard", next_model) | indent }}
),

-- 5. One row per seed and follower: a term of the mean, which is ranked as for `recommend`.
follower_terms AS (
    SELECT heard_key, song_key, NULL::BIGINT AS shared_listeners, weight, {{ similarity("strength", next_model) }} AS similarity
    FROM followers JOIN (SELECT song_key AS heard_key, weight FROM heard) USING (heard_key)
),

follower_sums AS (
    {{ sums("follower_terms", false) | indent }}
),

followed AS MATERIALIZED (
    {{ best("follower_sums", false, fills=false) | indent }}
),

-- If the list is full, this has no row, and nothing more is counted.
shortage AS MATERIALIZED (SELECT count(*) AS found FROM followed HAVING count(*) < {{ n | literal }}),
short_seeds AS MATERIALIZED (FROM heard CROSS JOIN shortage),

intersections AS (
    {{ intersections("short_seeds", jaccard) | indent }}
),

jaccard_terms AS (
    {{ similarities("intersections", "short_seeds", jaccard) | indent }}
),

jaccard_sums AS (
    {{ sums("jaccard_terms", false) | indent }}
),

spare AS (
    {{ best("jaccard_sums", false, candidates="(FROM candidates CROSS JOIN shortage)") | indent }}
),

best AS (
    {{ filled("followed", "spare") | indent }}
)
