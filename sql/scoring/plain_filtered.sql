{% import "api/arguments.sql" as option %}
{% from "method/1_listeners.sql" import heard with context %}
{% from "method/2_intersections.sql" import intersections with context %}
{% from "method/3_similarity.sql" import similarities with context %}
{% from "method/4_mean.sql" import sums %}
{% from "method/5_rank.sql" import best, capped, rank, rounded %}
{% from "method/askers.sql" import known_user with context %}
{% from "scoring/parameters.sql" import FILTERS %}
-- plain_recommendations with filters, for a small store. It ranks every song that they allow, which
-- takes half the time of planning how to rank fewer.
CREATE OR REPLACE MACRO {{ store }}.plain_filtered(user, n, {{ FILTERS }}) AS TABLE
WITH {{ known_user("user") }},

heard AS MATERIALIZED (
    SELECT 0 AS asker, * FROM (
        {{ heard("played") | indent(8) }}
    )
),

intersections AS (
    {{ intersections("heard", jaccard) | indent }}
),

similarities AS (
    {{ similarities("intersections", jaccard) | indent }}
),

candidates AS (
    SELECT 0 AS asker, song_key, popularity_rank, artist_group, coalesce(total, 0) AS total
    FROM {{ store }}.allowed_songs({{ option.FILTERS }})
    LEFT JOIN (
        {{ sums("similarities", true, keys="song_key", term="similarity") | indent(8) }}
    ) USING (song_key)
    ANTI JOIN {{ store }}.hidden_songs('heard', {{ option.FILTERS }}) USING (song_key)
),

capped_songs AS (
    {{ capped("candidates", "max_per_artist::BIGINT", true) | indent }}
),

best AS (
    {{ best("query_table(CASE WHEN max_per_artist IS NULL THEN 'candidates' ELSE 'capped_songs' END)", "n", true) | indent }}
),

answer AS (
    SELECT
        songrec_id AS user_id, {{ rank(true) }} AS rank, song_id, title, artist,
        {{ rounded("total", true) }} / (SELECT count(*) FROM heard) AS score
    FROM {{ store }}.catalogue JOIN best USING (song_key) CROSS JOIN asked
)

FROM query_table(CASE {{ option.checks(groups.filters) }} ELSE 'answer' END);
