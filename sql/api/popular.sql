{% import "api/arguments.sql" as option %}
{% from "api/answers.sql" import one_user with context %}
{% from "scoring/parameters.sql" import any_given %}
-- The n songs with the most listeners: one row per song. Given a user, those they have not heard.
CREATE OR REPLACE MACRO popular(
    {{ option.parameters(["n"]) }}, user := NULL, {{ option.parameters(groups.filters) }}
) AS TABLE
WITH {{ one_user("user", "user IS NULL") }},

-- The list is all filling: no song has a sum.
no_sums AS (SELECT asker, song_key, 0 AS at_least, 0 AS at_most FROM played WHERE false),
one_asker AS (SELECT asker, 0 AS slack FROM askers),

contenders AS (
    SELECT *, at_least AS total
    FROM {{ store }}.contenders('one_asker', 'played', 'no_sums', n::BIGINT, true, true, {{ option.FILTERS }})
),

answer AS (
    SELECT rank, song_id, title, artist, release, year, listeners
    FROM {{ store }}.catalogue
    JOIN {{ store }}.best_songs('contenders', n::BIGINT, max_per_artist::BIGINT, true) USING (song_key)
)

FROM query_table(CASE
    {{ option.checks(["n"] + groups.filters) }}
    WHEN user IS NULL AND {{ any_given(groups.history_filters) }}
        THEN {{ option.refuse("a filter on what was heard needs a user.") }}
    ELSE 'answer'
END) AS songs
ORDER BY songs.rank;
