{% import "api/answers.sql" as answer with context %}
{% import "api/arguments.sql" as option %}
{% import "api/model.sql" as model with context %}
{% from "scoring/parameters.sql" import any_given %}
{% set options = ["why", "fallback"] + groups.filters + groups.scoring %}
-- The n best unheard songs for a user: one row per song, best first.
CREATE OR REPLACE MACRO recommend(user, {{ option.parameters(["n"] + options) }}) AS TABLE
WITH {{ answer.one_user("user", "fallback IS NOT NULL") }},

plain_answer AS (FROM {{ store }}.plain_recommendations('wanted', n::BIGINT)),

answer AS (
    {{ answer.recommendations("askers", "played", "one", may_fall_back=true) | indent }}
),

checked_answer AS (
    FROM query_table(CASE
        {{ option.checks(options) }}
        {{ model.CHECKS }}
        ELSE 'answer'
    END)
)

FROM query_table(CASE
    {{ option.checks(["n"]) }}
{% if is_small and not state.default_model %}
    WHEN NOT {{ any_given(options) }} THEN 'plain_answer'
{% endif %}
    ELSE 'checked_answer'
END) AS songs
ORDER BY songs.rank;
