{# What a song gains from each heard song by its artist. One with no listener counts as having half. #}
{% macro gain(amount) -%}
{{ amount | literal }} * sqrt(greatest(listeners, 0.5::DOUBLE) / nullif(sum(listeners) OVER (PARTITION BY artist_key), 0))
{%- endmacro %}

{% macro boosts(heard, amount) -%}
-- One row per heard song and song by the same artist: the boost.
WITH heard_artists AS (
    SELECT {{ asker }}song_key AS heard_key, weight, artist_key FROM {{ store }}.catalogue JOIN {{ heard }} USING (song_key)
)
SELECT {{ asker }}heard_key, song_key, NULL AS shared_listeners, weight, similarity
FROM (
    SELECT song_key, artist_key, {{ gain(amount) }} AS similarity
    FROM {{ store }}.song_counts
    JOIN (FROM {{ store }}.catalogue SEMI JOIN heard_artists USING (artist_key)) USING (song_key)
)
JOIN heard_artists USING (artist_key)
{%- endmacro %}
