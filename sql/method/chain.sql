{# The five steps in a row, for one asker and plain Jaccard, from the relation `played`. If
   `indexed`, the index stands in for steps 2 and 3, whatever its measure. #}
{% from "method/1_listeners.sql" import heard with context %}
{% from "method/2_intersections.sql" import intersections with context %}
{% from "method/3_similarity.sql" import similarities with context %}
{% from "method/4_mean.sql" import sums %}
{% from "method/5_rank.sql" import best, rank, rounded %}

{% macro chain(played, user, n, indexed=false) -%}
{% set index = state.index if indexed %}
{% set is_plain = not index or index.model.values() == jaccard %}
heard AS MATERIALIZED (
    {{ heard(played) | indent }}
),

{% if indexed %}
similarities AS (
    SELECT other_key AS song_key, popularity_rank, similarity
    FROM {{ store }}.song_counts
    JOIN (
        SELECT other_key, similarity FROM {{ store }}.neighbours JOIN heard USING (song_key)
        WHERE rank <= {{ index.k if index else 0 }}
    ) ON song_key = other_key
),
{% else %}
intersections AS (
    {{ intersections("heard", jaccard) | indent }}
),

similarities AS (
    {{ similarities("intersections", jaccard) | indent }}
),
{% endif %}

terms AS (
    -- The most-listened songs join in with 0, so that the list is always full.
    SELECT song_key, popularity_rank, similarity FROM similarities
    UNION ALL
    SELECT song_key, popularity_rank, 0 FROM {{ store }}.song_counts
    WHERE popularity_rank <= {{ n }} + (SELECT count(*) FROM heard)
),

sums AS (
    {{ sums("terms", is_plain, keys="song_key, popularity_rank", term="similarity") | indent }}
),

best AS (
    {{ best("sums ANTI JOIN heard USING (song_key)", n, is_plain) | indent }}
)

-- A song's score is the mean of its similarities to the heard songs.
SELECT
    {{ user }} AS user_id,
    {{ rank(is_plain) }} AS rank,
    song_id, title, artist,
    {{ rounded("total", is_plain) }} / (SELECT count(*) FROM heard) AS score
{% if index %}
    , {{ state.describe(index) | literal }} AS model
{% endif %}
FROM {{ store }}.catalogue JOIN best USING (song_key)
{%- endmacro %}
