{% from "method/3_similarity.sql" import listener_weight, overlap, walks %}
{% from "method/choose.sql" import depending_on %}

{% macro intersections(heard, model) -%}
{% set songs = "(SELECT unnest(list(DISTINCT song_key)) AS song_key FROM %s)" % heard if many else heard %}
-- 2. One row per heard song and song that shares a listener with it: how many they share.
SELECT heard_key, song_key, count(*) AS shared_listeners{{ ", %s AS overlap" % overlap(model) if walks(model) }}
FROM (
    SELECT song_key AS heard_key, unnest(song_keys) AS other_key{{ ", %s AS listener_weight" % listener_weight(model) if walks(model) }}
    FROM {{ store }}.histories
    JOIN ({{ store }}.listens JOIN {{ songs }} USING (song_key)) USING (user_key)
) AS co_listens (heard_key, song_key)
GROUP BY heard_key, song_key
{%- endmacro %}

{# The same rows for a few `songs`. Counting from both songs' listeners is then far less work. #}
{% macro intersections_with(heard, songs, model) -%}
{# Askers and listeners are joined as one number, or the planner would pair all their songs first. #}
{% set listener = "asker::BIGINT << 32 | user_key" if many else "user_key" %}
-- 2. One row per heard song and one of these songs that shares a listener with it: how many they share.
SELECT {{ asker }}heard_key, song_key, count(*) AS shared_listeners{{ ", %s AS overlap" % overlap(model) if walks(model) }}
FROM (
{% call(has_weights) depending_on(equal(model.measure, "rp3beta")) %}
    SELECT {{ listener }} AS listener, song_key AS heard_key{{ ", %s AS listener_weight" % (listener_weight(model) if has_weights else 1) if walks(model) }}
    FROM {{ "%s.histories JOIN (" % store if has_weights }}{{ store }}.listens JOIN {{ heard }} USING (song_key){{ ") USING (user_key)" if has_weights }}
{% endcall %}
)
JOIN (
    SELECT {{ asker }}{{ listener }} AS listener, song_key
    FROM {{ store }}.listens JOIN {{ songs }} USING (song_key)
) USING (listener)
GROUP BY {{ asker }}heard_key, song_key
{%- endmacro %}
