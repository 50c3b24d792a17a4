{% import "api/options.sql" as option with context %}
-- Why a song scores what it does for a user: one row per heard song, largest share first.
-- The shares add up to the score.
CREATE OR REPLACE MACRO explain(user, song, {{ option.model_parameters }}) AS TABLE
WITH
{% include "scoring/one_user.sql" %}


{% for relation in ("user_plays", "heard", "listed_pairs", "artist_terms") %}
{% include "scoring/" ~ relation ~ ".sql" %}


{% endfor %}
explained AS MATERIALIZED (
    SELECT user_key, song_key, listeners
    FROM {{ store }}.song_counts
    JOIN {{ store }}.find_songs(song, false) USING (song_key)
    CROSS JOIN askers
),

{% include "scoring/reasons.sql" %}


answer AS (
    SELECT
        song_id AS heard_song_id,
        title,
        artist,
        heard.listeners AS heard_listeners,
        explained.listeners AS song_listeners,
        coalesce(shared_listeners, {{ option.unlisted_pair_shares }}) AS shared_listeners,
        coalesce(similarity, 0) AS similarity,
        coalesce(share, 0) AS share,
        {{ option.model_name }} AS model
    FROM {{ store }}.catalogue
    JOIN heard USING (song_key)
    CROSS JOIN explained
    LEFT JOIN reasons ON reasons.heard_key = heard.song_key
)

SELECT COLUMNS(lambda name: name <> 'model' OR {{ option.names_model }})
FROM query_table(CASE
{% include "api/check_model.sql" %}

    ELSE 'answer'
END) AS answer
ORDER BY {{ store }}.rounded(answer.share, false) DESC, answer.heard_song_id;
