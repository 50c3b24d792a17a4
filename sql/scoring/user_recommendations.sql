{% import "api/answers.sql" as answer with context %}
{% import "api/arguments.sql" as option %}
{% import "api/model.sql" as model with context %}
{% import "api/recent.sql" as recent with context %}
{% set options = ["why", "fallback"] + groups.filters + groups.scoring %}
-- `recommend`, for any store and options.
CREATE OR REPLACE MACRO {{ store }}.user_recommendations(user, n, {{ (options + groups.recency) | join(", ") }}) AS TABLE
WITH {{ answer.one_user("user", "fallback IS NOT NULL") }},

{{ recent.plays(model.value("weighting")) }},

answer AS (
    {{ answer.recommendations("one", may_fall_back=true) | indent }}
)

FROM query_table(CASE
    {{ option.checks(["n"] + options) }}
    {{ recent.CHECKS }}
    {{ model.CHECKS }}
    ELSE 'answer'
END);
