{% import "api/answers.sql" as answer with context %}
{% import "api/arguments.sql" as option %}
{% import "api/model.sql" as model with context %}
{% import "api/recent.sql" as recent with context %}
{% from "method/askers.sql" import user_plays with context %}
{% from "names/spellings.sql" import as_list %}
{% set options = groups.filters + groups.scoring %}
-- What `recommend` gives, for every user, or those in a list or a range of ids. Users who have
-- heard the same song share its pair counts. Listed users who are not in the data get no rows.
CREATE OR REPLACE MACRO recommend_all(
    {{ option.parameters(["n", "why"]) }}, user_ids := NULL, first_user := NULL, last_user := NULL,
    {{ option.parameters(options + groups.recency) }}
) AS TABLE
WITH users_in_range AS (
    SELECT {{ store }}.unplanned(user_key) AS asker, user_id, user_key
    FROM {{ store }}.users
    WHERE (first_user IS NULL OR user_id >= first_user) AND (last_user IS NULL OR user_id <= last_user)
),

listed_users AS (FROM users_in_range WHERE user_id IN (SELECT unnest({{ as_list("user_ids") }}))),

askers AS MATERIALIZED (
    FROM query_table(CASE
        -- Reading the bounds here too makes sure that they are constants.
        WHEN first_user > last_user OR typeof(user_ids) = '"NULL"' AND user_ids IS NULL
            THEN 'users_in_range'
        ELSE 'listed_users'
    END)
),

played AS (
    {{ user_plays("askers") | indent }}
),

{{ recent.plays(model.value("weighting"), of_one=false) }},

answer AS (
    {{ answer.recommendations("many") | indent }}
)

FROM query_table(CASE
    {{ option.checks(["n", "why"] + options) }}
    {{ recent.CHECKS }}
    {{ model.CHECKS }}
    ELSE 'answer'
END) AS songs
ORDER BY songs.user_id, songs.rank;
