{% from "method/choose.sql" import choose %}

{% macro heard(songs, weight="weight") -%}
-- 1. One row per heard song: how many listeners it has, and how much it counts.
SELECT {{ asker }}song_key, listeners, {{ weight }} AS weight
FROM {{ store }}.song_counts JOIN {{ songs }} USING (song_key)
{%- endmacro %}

{# A seed's play count may be under 1, where the logarithm would turn against it. #}
{% macro weight(weighting) -%}
{{ choose(weighting, {
    "none": "1",
    "log": "CASE WHEN play_count < 1 THEN play_count ELSE 1 + ln(play_count) END",
    "plays": "play_count::DOUBLE",
} | covering(weightings)) }}
{%- endmacro %}
