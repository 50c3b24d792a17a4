{% from "method/choose.sql" import case, choose %}

{# Every counted measure's formula is here, and only here: its similarity is `shared` over this.
   `shared` is the number of listeners of both songs, `heard` of the heard song, and `song` of the
   candidate. #}
{% set DENOMINATORS = {
    "jaccard": "{heard} + {song} - {shared}",
    "cosine": "sqrt({heard}::DOUBLE * {song})",
    "asymmetric": "pow({song}, {alpha}) * pow({heard}, 1 - {alpha})",
    "tversky": "{shared} + {alpha} * ({song} - {shared}) + {beta} * ({heard} - {shared})",
    "rp3beta": "pow({heard}, {alpha}) * pow({song}, {beta})",
} | covering(counted_measures) %}

{% macro denominator(model, shared, heard, song) -%}
{{ choose(model.measure, DENOMINATORS).format(
    shared=shared, heard=heard, song=song, alpha=model.alpha | literal, beta=model.beta | literal
) }}
{%- endmacro %}

{% macro formula(model, shared, heard, song) -%}
{% set ratio = "%s / (%s%s)" % (shared, denominator(model, shared, heard, song), " + " ~ model.shrink | literal if model.shrink else "") %}
{{ case(equal(model.power, 1), ratio, "pow(%s, %s)" % (ratio, model.power | literal)) }}
{%- endmacro %}

{# rp3beta does not count the shared listeners, but adds up their weights, as the `overlap`:
   someone who heard many songs says less about each pair of them. #}
{% macro walks(model) %}{{ "true" if equal(model.measure, "rp3beta") }}{% endmacro %}
{% macro listener_weight(model) %}pow(len(song_keys), -{{ model.alpha | literal }}){% endmacro %}
{% macro overlap(model, count="count(*)") %}{{ case(equal(model.measure, "rp3beta"), "sum(listener_weight)", count) }}{% endmacro %}

{# `keys` are the columns by which a pair meets its heard song. #}
{% macro similarities(intersections, heard, model, keys="heard_key") -%}
-- 3. One row per such pair: how similar the two songs are.
SELECT
    {{ asker }}heard_key, song_key, shared_listeners, weight,
    {{ formula(model, "overlap" if walks(model) else "shared_listeners", "heard_listeners", "listeners") }} AS similarity
FROM {{ intersections }}
JOIN (SELECT {{ asker }}song_key AS heard_key, listeners AS heard_listeners, weight FROM {{ heard }}) USING ({{ keys }})
JOIN {{ store }}.song_counts USING (song_key)
{%- endmacro %}
