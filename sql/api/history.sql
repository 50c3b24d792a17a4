-- What a user has heard: one row per song, most played first.
CREATE OR REPLACE MACRO history(user, n := NULL) AS TABLE
WITH
{% include "scoring/one_user.sql" %}


{% include "scoring/user_plays.sql" %}


answer AS (
    SELECT song_id, title, artist, release, year, listeners, play_count
    FROM {{ store }}.catalogue
    JOIN asker_plays USING (song_key)
    JOIN {{ store }}.song_counts USING (song_key)
)

FROM query_table(CASE
    WHEN n IS NULL THEN 'answer'
{% include "api/check_n.sql" %}

    ELSE 'answer'
END)
ORDER BY play_count DESC, listeners DESC, song_id
LIMIT n;
