{% from "method/3_similarity.sql" import listener_weight, overlap, walks %}

{# `songs` has song_key and listeners, for each heard song once. #}
{% macro intersections(songs, model) -%}
-- 2. One row per heard song and song that shares a listener with it: how many they share.
SELECT heard_key, heard_listeners, song_key, count(*) AS shared_listeners
{% if walks(model) %}
    , {{ overlap(model) }} AS overlap
{% endif %}
FROM (
    SELECT song.song_key AS heard_key, listeners AS heard_listeners, unnest(song_keys) AS song_key
{% if walks(model) %}
        , {{ listener_weight(model.alpha) }} AS listener_weight
{% endif %}
    FROM {{ store }}.histories
    JOIN ({{ store }}.listens JOIN {{ songs }} AS song USING (song_key)) USING (user_key)
)
GROUP BY heard_key, heard_listeners, song_key
{%- endmacro %}
