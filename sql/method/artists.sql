{# The method with artists in place of songs. An artist's listeners are the users who heard any of
   their songs. #}
{% from "method/3_similarity.sql" import formula, listener_weight, overlap, walks %}
{% from "method/5_rank.sql" import rounded %}

{# `artist` has one artist_key. #}
{% macro fans(artist, model) -%}
-- 1. One row per listener of the artist.
SELECT user_key{{ ", %s AS listener_weight" % listener_weight(model.alpha) if walks(model) }}
FROM {{ store }}.histories
SEMI JOIN (
    FROM {{ store }}.listens
    JOIN ({{ store }}.catalogue JOIN {{ artist }} USING (artist_key)) USING (song_key)
) USING (user_key)
{%- endmacro %}

{# `songs` has song_key and artist_key. #}
{% macro intersections(songs, fans, model) -%}
-- 2. One row per artist: their listeners, and how many of those are shared.
SELECT
    artist_key, count(*) AS listeners, count(fan.user_key) AS shared_listeners
    {{- ", %s AS overlap" % overlap(model, "count(fan.user_key)") if walks(model) }}
FROM (SELECT DISTINCT artist_key, user_key FROM {{ store }}.listens JOIN {{ songs }} USING (song_key)) AS listener
LEFT JOIN {{ fans }} AS fan ON fan.user_key = listener.user_key
GROUP BY artist_key
{%- endmacro %}

{% macro similarities(intersections, fans, model) -%}
-- 3. One row per artist who shares a listener: how similar the two artists are.
SELECT
    artist_key, listeners, shared_listeners,
    {{ formula(model, "overlap" if walks(model) else "shared_listeners", "heard_listeners", "listeners") }} AS total
FROM {{ intersections }}, (SELECT count(*) AS heard_listeners FROM {{ fans }})
WHERE shared_listeners > 0
{%- endmacro %}

{# `songs` has song_key, artist_key and artist, for all songs of the artists in `similarities`. #}
{% macro best(similarities, songs, n, is_plain) -%}
-- 4. The best artists. A tie goes to more listeners, then to the earlier name.
-- Each is spelled as on their song with the most listeners.
SELECT rank, arg_min(artist, popularity_rank) AS artist, shared_listeners, {{ rounded("total", is_plain) }} AS similarity
FROM {{ store }}.song_counts
JOIN ({{ songs }} JOIN (
    SELECT
        artist_key, shared_listeners, total,
        row_number() OVER (ORDER BY {{ rounded("total", is_plain) }} DESC, listeners DESC, artist_key) AS rank
    FROM {{ similarities }}
) AS ranked USING (artist_key)) USING (song_key)
WHERE rank <= {{ n }}
GROUP BY rank, shared_listeners, total
{%- endmacro %}
