{# The five steps in a row, for one asker and plain Jaccard, from the relation `played`. #}
{% from "method/1_listeners.sql" import heard with context %}
{% from "method/2_intersections.sql" import intersections with context %}
{% from "method/3_similarity.sql" import similarities with context %}
{% from "method/4_mean.sql" import sums %}
{% from "method/5_rank.sql" import best, rank, rounded %}

{% macro chain(played, user, n) -%}
heard AS MATERIALIZED (
    {{ heard(played) | indent }}
),

intersections AS (
    {{ intersections("heard", jaccard) | indent }}
),

similarities AS (
    {{ similarities("intersections", jaccard) | indent }}
),

terms AS (
    -- The most-listened songs join in with 0, so that the list is always full.
    SELECT song_key, popularity_rank, similarity FROM similarities
    UNION ALL
    SELECT song_key, popularity_rank, 0 FROM {{ store }}.song_counts
    WHERE popularity_rank <= {{ n }} + (SELECT count(*) FROM heard)
),

sums AS (
    {{ sums("terms", true, keys="song_key, popularity_rank", term="similarity") | indent }}
),

best AS (
    {{ best("sums ANTI JOIN heard USING (song_key)", n, true) | indent }}
)

-- A song's score is the mean of its similarities to the heard songs.
SELECT
    {{ user }} AS user_id,
    {{ rank(true) }} AS rank,
    song_id, title, artist,
    {{ rounded("total", true) }} / (SELECT count(*) FROM heard) AS score
FROM {{ store }}.catalogue JOIN best USING (song_key)
{%- endmacro %}
