{% import "api/arguments.sql" as option %}
{% import "api/recent.sql" as recent with context %}
{% from "api/answers.sql" import one_user with context %}
{% from "api/charts.sql" import answer with context %}
{% from "scoring/parameters.sql" import any_given %}
{% set options = groups.filters + groups.recency %}
-- The n songs with the most listeners, or the most recent listeners: one row per song. Given a user,
-- those they have not heard.
CREATE OR REPLACE MACRO popular(
    {{ option.parameters(["n"]) }}, user := NULL, {{ option.parameters(options) }}
) AS TABLE
WITH {{ one_user("user", "user IS NULL") }},

-- The list is all filling: no song has a sum.
no_sums AS (SELECT asker, song_key, 0 AS at_least, 0 AS at_most FROM played WHERE false),

{{ answer("no_sums") }},

trending_answer AS (FROM {{ store }}.trending(user, n, {{ options | join(", ") }}))

FROM query_table(CASE
    {{ option.checks(["n"] + groups.filters) }}
    WHEN user IS NULL AND {{ any_given(groups.history_filters) }}
        THEN {{ option.refuse("a filter on what was heard needs a user.") }}
    WHEN {{ recent.IS_ASKED }} THEN 'trending_answer'
    ELSE 'answer'
END) AS songs
ORDER BY songs.rank;
