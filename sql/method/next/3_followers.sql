{% from "method/next/2_chances.sql" import strongest_pairs with context %}

{% macro damped(chance, model) %}{{ chance }} / pow(listeners, {{ model.damping }}){% endmacro %}

{# `first_hops` are the chances from the heard songs, and `second_hops` those from where they lead. #}
{% macro followers(first_hops, second_hops, model) -%}
-- 3. One row per heard song and song that follows it, directly or by way of another song.
WITH routes AS (
    SELECT heard_key, song_key, chance FROM {{ first_hops }}
    UNION ALL
    SELECT one.heard_key, two.song_key, {{ model.two_hops }} * one.chance * two.chance
    FROM {{ second_hops }} AS two JOIN {{ first_hops }} AS one ON one.song_key = two.heard_key
),

strengths AS (
    SELECT heard_key, song_key, {{ damped("sum(chance)", model) }} AS strength
    FROM routes JOIN {{ store }}.song_counts USING (song_key)
    GROUP BY heard_key, song_key, listeners
)

{{ strongest_pairs("strengths", "strength") }}
{%- endmacro %}

{# Steps 1 to 3 in a row, as CTEs that end in `followers`. `songs` has song_key. #}
{% from "method/next/1_sessions.sql" import steps %}
{% from "method/next/2_chances.sql" import chances with context %}
{% macro counted(songs, model) -%}
steps AS MATERIALIZED (
    {{ steps(store ~ ".timeline", model.session_gap) | indent }}
),

first_hops AS MATERIALIZED (
    {{ chances("steps", songs, model) | indent }}
),

second_hops AS (
    {{ chances("steps", "first_hops", model) | indent }}
),

followers AS (
    {{ followers("first_hops", "second_hops", model) | indent }}
)
{%- endmacro %}
