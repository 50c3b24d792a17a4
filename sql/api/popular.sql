{% import "api/options.sql" as option with context %}
{% set is_plain, rankable = "true", "FROM fillers" %}
-- The n songs with the most listeners: one row per song. Given a user, those they have not heard.
CREATE OR REPLACE MACRO popular(n := 10, user := NULL, {{ option.filter_parameters }}) AS TABLE
WITH
{% with nobody_when = "user IS NULL" %}{% include "scoring/one_user.sql" %}{% endwith %}


{% include "scoring/user_plays.sql" %}


heard AS MATERIALIZED (FROM asker_plays),

{% include "scoring/allowed.sql" %}


{% include "scoring/hidden.sql" %}


-- The list is all filling: no song has a score.
scored AS (SELECT user_key, song_key FROM heard WHERE false),
cuts AS (SELECT user_key, NULL AS cut FROM askers),

{% include "scoring/fillers.sql" %}


{% include "scoring/ranked.sql" %}


answer AS (
    SELECT rank, song_id, title, artist, release, year, listeners
    FROM {{ store }}.catalogue
    JOIN ranked USING (song_key)
)

FROM query_table(CASE
{% include "api/check_filters.sql" %}

    WHEN user IS NULL AND (include_heard OR new_artists OR hide_duplicates)
        THEN error('Bad option: a filter on what was heard needs a user.')
    ELSE 'answer'
END)
ORDER BY rank;
