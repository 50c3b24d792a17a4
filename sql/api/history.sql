{% import "api/arguments.sql" as option %}
{% from "api/answers.sql" import one_user with context %}
-- What a user has heard: one row per song, most played first.
CREATE OR REPLACE MACRO history(user, n := NULL) AS TABLE
WITH {{ one_user("user") }},

answer AS (
    SELECT song_id, title, artist, release, year, listeners, play_count
    FROM {{ store }}.catalogue
    JOIN played USING (song_key)
    JOIN {{ store }}.song_counts USING (song_key)
)

FROM query_table(CASE {{ option.checks(["n"], required=()) }} ELSE 'answer' END)
ORDER BY play_count DESC, listeners DESC, song_id
LIMIT n;
