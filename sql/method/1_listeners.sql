{% from "method/choose.sql" import choose %}

{# `played` has song_key. With a `weighting`, it has asker and play_count too. A play count of 0
   comes from recency.sql, and marks a song that is no seed. #}
{% macro heard(played, weighting=none) -%}
-- 1. One row per heard song: how many listeners it has.
SELECT song_key, listeners{{ ", asker, %s AS weight" % weight(weighting) if weighting }}
FROM {{ store }}.song_counts JOIN {{ played }} USING (song_key)
{%- if weighting in ("plays", "weighting") +%}
WHERE {{ "weighting <> 'plays' OR " if weighting == "weighting" }}play_count > 0
{%- endif %}
{%- endmacro %}

{# How much a heard song counts in the mean. A seed's play count may be under 1, where the
   logarithm would turn against it. #}
{% macro weight(weighting) -%}
{{ choose(weighting, declared.weighting.choices, {
    "none": "1",
    "log": "CASE WHEN play_count < 1 THEN play_count ELSE 1 + ln(play_count) END",
    "plays": "play_count::DOUBLE",
}) }}
{%- endmacro %}
