{% import "api/arguments.sql" as option %}
{% import "api/recent.sql" as recent with context %}
{% from "api/answers.sql" import one_user with context %}
{% from "api/charts.sql" import answer with context %}
{% from "method/recency.sql" import recent_listeners %}
-- `popular`, with a half-life or a start date.
CREATE OR REPLACE MACRO {{ store }}.trending(user, n, {{ (groups.filters + groups.recency) | join(", ") }}) AS TABLE
WITH {{ one_user("user", "user IS NULL") }},

recent_sums AS (
    SELECT asker, song_key, recent_listeners AS at_least, recent_listeners AS at_most
    FROM (
        {{ recent_listeners(store ~ ".timeline", recent.HALF_LIFE, recent.SINCE) | indent(8) }}
    )
    CROSS JOIN askers
),

{{ answer("recent_sums", "recent_listeners") }}

FROM query_table(CASE {{ recent.CHECKS }} ELSE 'answer' END)
WHERE (
    SELECT CASE
        WHEN max(played_at) < {{ recent.SINCE }}
            THEN {{ option.refuse("no play is that recent. The latest is of ", "max(played_at)") }}
        ELSE true
    END
    FROM {{ store }}.timeline
);
