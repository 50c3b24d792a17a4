{% from "method/choose.sql" import choose %}

{# Every counted measure's formula is here, and only here: its similarity is `shared` over this.
   `shared` is the number of listeners of both songs, `heard` of the heard song, and `song` of the
   candidate. #}
{% set DENOMINATORS = {
    "jaccard": "{heard} + {song} - {shared}",
    "cosine": "sqrt({heard}::DOUBLE * {song})",
    "asymmetric": "pow({song}, {alpha}) * pow({heard}, 1 - {alpha})",
    "tversky": "{shared} + {alpha} * ({song} - {shared}) + {beta} * ({heard} - {shared})",
    "rp3beta": "pow({heard}, {alpha}) * pow({song}, {beta})",
} %}

{% macro formula(model, shared, heard, song) -%}
{% set denominator = choose(model.measure, counted_measures, DENOMINATORS) %}
{% set ratio = ("{shared} / (" ~ denominator ~ (" + {shrink})" if model.shrink else ")"))
    .format(shared=shared, heard=heard, song=song, **model) %}
{% if model.power == "power" %}CASE WHEN power = 1 THEN {{ ratio }} ELSE pow({{ ratio }}, power) END
{%- elif model.power == 1 %}{{ ratio }}
{%- else %}pow({{ ratio }}, {{ model.power }}){% endif %}
{%- endmacro %}

{# rp3beta does not count the shared listeners, but adds up their weights, as the `overlap`:
   someone who heard many songs says less about each pair of them. #}
{% macro walks(model) %}{{ "true" if model.measure in ("rp3beta", "measure") }}{% endmacro %}
{% macro listener_weight(alpha) %}pow(len(song_keys), -{{ alpha }}){% endmacro %}
{% macro overlap(model, otherwise="count(*)") -%}
{% if model.measure == "measure" -%}
CASE WHEN measure = 'rp3beta' THEN sum(listener_weight) ELSE {{ otherwise }} END
{%- else %}{{ "sum(listener_weight)" if walks(model) else otherwise }}{% endif %}
{%- endmacro %}

{% macro similarities(intersections, model) -%}
{% set shared = "overlap" if walks(model) else "shared_listeners" %}
-- 3. One row per such pair: how similar the two songs are.
SELECT
    heard_key, song_key, popularity_rank, shared_listeners,
    {{ formula(model, shared, "heard_listeners", "listeners") }} AS similarity
FROM {{ intersections }} JOIN {{ store }}.song_counts USING (song_key)
{%- endmacro %}
