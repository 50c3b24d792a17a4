{% from "method/choose.sql" import choose %}

{# `plays` has asker, song_key and play_count. #}
{% macro heard(plays, weighting) -%}
-- 1. One row per heard song: how many listeners it has, and its weight in the mean.
SELECT asker, song_key, listeners, {{ weight(weighting) }} AS weight
FROM {{ store }}.song_counts JOIN {{ plays }} USING (song_key)
{%- endmacro %}

{# A seed's play count may be under 1, where the logarithm would turn against it. #}
{% macro weight(weighting) -%}
{{ choose(weighting, declared.weighting.choices, {
    "none": "1",
    "log": "CASE WHEN play_count < 1 THEN play_count ELSE 1 + ln(play_count) END",
    "plays": "play_count::DOUBLE",
}) }}
{%- endmacro %}
