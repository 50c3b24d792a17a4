{% import "api/arguments.sql" as option %}
{% from "api/answers.sql" import one_user with context %}
{% from "method/recency.sql" import last_plays, timeline_of with context %}
-- What a user has heard: one row per song, most played first.
CREATE OR REPLACE MACRO history(user, n := NULL) AS TABLE
WITH {{ one_user("user") }},

answer AS (
    SELECT song_id, title, artist, release, year, listeners, play_count{{ ", last_played" if has_times }}
    FROM {{ store }}.catalogue
    JOIN played USING (song_key)
    JOIN {{ store }}.song_counts USING (song_key)
{% if has_times %}
    LEFT JOIN (
        {{ last_plays(timeline_of("askers")) | indent(8) }}
    ) USING (song_key)
{% endif %}
)

FROM query_table(CASE {{ option.checks(["n"], required=()) }} ELSE 'answer' END)
ORDER BY play_count DESC, listeners DESC, song_id
LIMIT n;
