{% from "method/choose.sql" import depending_on %}
{% from "method/next/1_sessions.sql" import steps %}
{% from "method/next/2_chances.sql" import chances, strongest_pairs with context %}

{% macro damped(chance, model) %}{{ chance }} / pow(listeners, {{ model.damping | literal }}){% endmacro %}

{# `first_hops` are the chances from the heard songs, and `second_hops` those from where they lead. #}
{% macro followers(first_hops, second_hops, model) -%}
-- 3. One row per heard song and song that follows it, directly or by way of another song.
WITH routes AS (
    SELECT heard_key, song_key, chance FROM {{ first_hops }}
    UNION ALL
    SELECT one.heard_key, two.song_key, {{ model.two_hops | literal }} * one.chance * two.chance
    FROM {{ second_hops }} AS two JOIN {{ first_hops }} AS one ON one.song_key = two.heard_key
),

strengths AS (
    SELECT heard_key, song_key, {{ damped("sum(chance)", model) }} AS strength
    FROM routes JOIN {{ store }}.song_counts USING (song_key)
    GROUP BY heard_key, song_key, listeners
)

{{ strongest_pairs("strengths", "strength") }}
{%- endmacro %}

{# Steps 1 to 3 for some `songs`, or what `index` stored of them. #}
{% macro followers_of(songs, model) -%}
{% call(is_stored) depending_on(is_stored) %}
{% if is_stored %}
-- 1 to 3. One row per song and song that follows it, from the index.
SELECT song_key AS heard_key, other_key AS song_key, strength FROM {{ store }}.followers SEMI JOIN {{ songs }} USING (song_key)
{%- else %}
WITH steps AS MATERIALIZED (
    {{ steps(store ~ ".timeline", model.session_gap | literal) | indent }}
),

first_hops AS MATERIALIZED (
    {{ chances("steps", songs, model) | indent }}
),

second_hops AS (
    {{ chances("steps", "first_hops", model) | indent }}
)

SELECT heard_key, song_key, strength FROM (
    {{ followers("first_hops", "second_hops", model) | indent }}
)
{%- endif %}
{% endcall %}
{%- endmacro %}
