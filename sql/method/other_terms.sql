{# Terms that are not counted when the question is asked. They have the columns of step 4's terms. #}

{% macro listed(heard, table, depth=none) -%}
SELECT asker, song_key AS heard_key, other_key AS song_key, shared_listeners, weight, similarity
FROM {{ store }}.{{ table }}
JOIN {{ heard }} USING (song_key)
{%- if depth is not none +%}
WHERE rank <= {{ depth }}
{%- endif %}
{%- endmacro %}

{% macro indexed(heard) -%}
-- One row per heard song and each of its neighbours in the index.
{{ listed(heard, "neighbours", state.index.k if state.index else 0) }}
{%- endmacro %}

{% macro learned(heard) -%}
-- One row per heard song and song to which EASE learned a weight.
{{ listed(heard, "weights") }}
{%- endmacro %}

{% macro unlearned(heard) -%}
-- The histories in which EASE knows no song. They are scored by Jaccard.
FROM {{ heard }}
WHERE asker NOT IN (SELECT asker FROM {{ store }}.weights JOIN {{ heard }} USING (song_key))
{%- endmacro %}

{# Unless `itemized`, the heard songs of one artist make one term, with no heard_key. #}
{% macro heard_artists(heard, itemized) -%}
heard_artists AS (
    SELECT
        asker, artist_key, CASE WHEN {{ itemized }} THEN song_key END AS heard_key,
        sum(weight) AS weight
    FROM {{ store }}.catalogue
    JOIN {{ heard }} USING (song_key)
    GROUP BY ALL
)
{%- endmacro %}

{% macro boosted(heard, artist_boost, itemized) -%}
-- One row per song of a heard artist. A song with much of its artist's listens gets more.
WITH {{ heard_artists(heard, itemized) }}
SELECT asker, heard_key, song_key, NULL::BIGINT AS shared_listeners, weight, similarity
FROM (
    SELECT
        song_key, artist_key,
        {{ artist_boost }} * sqrt(listeners / sum(listeners) OVER (PARTITION BY artist_key))
            AS similarity
    FROM {{ store }}.song_counts
    JOIN (FROM {{ store }}.catalogue SEMI JOIN heard_artists USING (artist_key)) USING (song_key)
)
JOIN heard_artists USING (artist_key)
{%- endmacro %}
