{% import "shown/steps.sql" as steps with context %}
{% from "method/1_listeners.sql" import heard with context %}
{% from "scoring/parameters.sql" import arguments_for %}
-- One row: of the first songs of the list `answer`, how many share listeners with the heard songs,
-- but at most `few` with any one of them, and how many were looked at.
WITH {{ steps.of_seeds(seeds | literal, "NULL") if seeds else steps.of_user(user | literal, "true") }},

heard AS MATERIALIZED (
    {{ heard("played", "none") | indent }}
),

first_songs AS MATERIALIZED (
    SELECT 0 AS asker, song_key, listeners
    FROM {{ store }}.song_counts
    JOIN ({{ store }}.catalogue JOIN (FROM {{ answer }} WHERE rank <= {{ depth }}) USING (song_id)) USING (song_key)
),

thin_songs AS (
    SELECT song_key
    FROM {{ store }}.terms_of_songs('heard', 'first_songs', {{ arguments_for(jaccard) }})
    GROUP BY song_key
    HAVING max(shared_listeners) <= {{ few }}
)

SELECT (SELECT count(*) FROM thin_songs), (SELECT count(*) FROM first_songs)
