-- What a user has heard: one row per song, most played first.
WITH
{% include "method/users.sql" +%}

SELECT song_id, title, artist, release, year, listeners, play_count{{ ", last_played" if state.sizes.has_times }}
FROM {{ store }}.catalogue
JOIN ({{ store }}.song_counts JOIN played USING (song_key)) USING (song_key)
{% if state.sizes.has_times %}
LEFT JOIN (
    SELECT song_key, max(played_at) AS last_played FROM {{ store }}.timeline JOIN askers USING (user_key) GROUP BY song_key
) USING (song_key)
{% endif %}
ORDER BY play_count DESC, popularity_rank
LIMIT {{ n | literal }}
