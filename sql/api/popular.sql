{% import "api/arguments.sql" as option %}
{% import "api/recent.sql" as recent with context %}
{% from "api/answers.sql" import one_user with context %}
{% from "scoring/parameters.sql" import any_given %}
-- The n songs with the most listeners, or the most recent listeners: one row per song. Given a user,
-- those they have not heard.
CREATE OR REPLACE MACRO popular(
    {{ option.parameters(["n"]) }}, user := NULL, {{ option.parameters(groups.filters + groups.recency) }}
) AS TABLE
WITH {{ one_user("user", "user IS NULL") }},

-- The list is all filling: no song has a sum.
no_sums AS (SELECT asker, song_key, 0 AS at_least, 0 AS at_most FROM played WHERE false),
recent_sums AS (FROM {{ store }}.trending('askers', {{ recent.HALF_LIFE }}, {{ recent.SINCE }})),
one_asker AS (SELECT asker, 0 AS slack FROM askers),

contenders AS (
    SELECT *, at_least AS total
    FROM {{ store }}.contenders(
        'one_asker', 'played', CASE WHEN {{ recent.IS_ASKED }} THEN 'recent_sums' ELSE 'no_sums' END,
        n::BIGINT, true, NOT {{ recent.IS_ASKED }}, {{ option.FILTERS }}
    )
),

listed AS (
    SELECT rank, song_id, title, artist, release, year, listeners, total AS recent_listeners
    FROM {{ store }}.catalogue
    JOIN {{ store }}.best_songs('contenders', n::BIGINT, max_per_artist::BIGINT, NOT {{ recent.IS_ASKED }})
        USING (song_key)
),

answer AS (SELECT * EXCLUDE (recent_listeners) FROM listed),

trending_answer AS (
    FROM listed
    WHERE (
        SELECT CASE
            WHEN max(played_at) < {{ recent.SINCE }}
                THEN {{ option.refuse("no play is that recent. The latest is of ", "max(played_at)") }}
            ELSE true
        END
        FROM {{ store }}.timeline
    )
)

FROM query_table(CASE
    {{ option.checks(["n"] + groups.filters) }}
    {{ recent.CHECKS }}
    WHEN user IS NULL AND {{ any_given(groups.history_filters) }}
        THEN {{ option.refuse("a filter on what was heard needs a user.") }}
    WHEN {{ recent.IS_ASKED }} THEN 'trending_answer'
    ELSE 'answer'
END) AS songs
ORDER BY songs.rank;
