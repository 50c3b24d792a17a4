{% import "shown/steps.sql" as steps with context %}
{% from "method/5_rank.sql" import rounded %}
WITH {{ steps.of_seeds([song] | literal, "NULL") }},

{{ steps.terms("played", model, indexed) }},

{{ steps.ranking("terms", "heard", n, is_plain, filters, fills=false, is_boosted=model.artist_boost) }}

SELECT
    rank, song_id, title, artist, coalesce(shared_listeners, {{ unlisted }}) AS shared_listeners,
    {{ rounded("total", is_plain) }} AS similarity{{ ", %s AS model" % label | literal if label }}
FROM {{ "all_songs" if model.artist_boost else store ~ ".catalogue" }}
JOIN ranked USING (song_key)
JOIN (SELECT song_key, max(shared_listeners) AS shared_listeners FROM terms GROUP BY song_key)
    USING (song_key)
ORDER BY rank;
