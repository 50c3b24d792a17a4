{% from "method/5_rank.sql" import best_first %}

{# What one play of a song counts for. However often someone plays it, they have at most `votes`. #}
{% set REPEATS = "count(*) OVER (PARTITION BY user_key, song_key)" %}
{% macro vote(model, repeats=REPEATS) -%}
least(1, {{ model.votes | literal }} / {{ repeats }})
{%- endmacro %}

{# What a song gains by being played so many steps later, or if negative, earlier. #}
{% macro closeness(distance, model) -%}
CASE WHEN {{ distance }} > 0 THEN 1 ELSE {{ model.backward | literal }} END / pow(abs({{ distance }}), {{ model.decay | literal }})
{%- endmacro %}

{% macro chance(total, all_totals, model) %}{{ total }} / ({{ all_totals }} + {{ model.smoothing | literal }}){% endmacro %}

{# `pairs` has heard_key, song_key and the column `by`. #}
{% macro strongest_pairs(pairs, by) -%}
FROM (
    SELECT
        heard_key, song_key, {{ by }},
        row_number() OVER (PARTITION BY heard_key ORDER BY {{ best_first(by, false) }}) AS place
    FROM {{ store }}.song_counts JOIN {{ pairs }} USING (song_key)
    WHERE {{ by }} > 0
)
WHERE place <= {{ sequence.FOLLOWERS }}
{%- endmacro %}

{# `songs` has song_key. #}
{% macro chances(steps, songs, model) -%}
-- 2. One row per one of these songs and song played near it: its part of all that is played near.
WITH nearby_steps AS (
    SELECT user_key, session, step AS heard_step, song_key AS heard_key, vote, step + distance AS step, distance
    FROM (SELECT *, {{ vote(model) }} AS vote FROM {{ steps }} SEMI JOIN {{ songs }} USING (song_key))
    CROSS JOIN generate_series(-{{ sequence.REACH }}, {{ sequence.REACH }}) AS distances (distance)
    WHERE distance <> 0
),

-- A song that is repeated near a play counts once before it and once after, where it is nearest.
nearby_songs AS (
    SELECT heard_key, song_key, max(vote * {{ closeness("distance", model) }}) AS gain
    FROM nearby_steps JOIN {{ steps }} USING (user_key, session, step)
    GROUP BY user_key, heard_step, heard_key, song_key, distance > 0
),

all_chances AS (
    SELECT heard_key, song_key, {{ chance("sum(gain)", "sum(sum(gain)) OVER (PARTITION BY heard_key)", model) }} AS chance
    FROM nearby_songs
    WHERE gain > 0
    GROUP BY heard_key, song_key
)

{{ strongest_pairs("all_chances", "chance") }}
{%- endmacro %}
