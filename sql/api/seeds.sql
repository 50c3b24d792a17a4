{# How the public macros take seed songs. #}
{% import "api/arguments.sql" as option %}
{% import "api/model.sql" as model with context %}
{% import "api/recent.sql" as recent with context %}
{% from "method/artist_seeds.sql" import plays %}
{% from "method/askers.sql" import seed_plays with context %}
{% from "names/spellings.sql" import as_list %}

{% set PARAMETERS = "by_id := NULL, by_artist := NULL, last_played := NULL, " ~ option.parameters(groups.recency) %}

{# Plain seeds are far quicker to plan and to score, so the long way is taken only if asked for. #}
{% set HAS_PARTS = "(by_artist IS TRUE OR %s)" % recent.IS_ASKED %}
{% set PARTS = "CASE WHEN %s THEN 'seed_parts' END" % HAS_PARTS %}
{% set PLAYS = "CASE WHEN %s THEN 'part_plays' ELSE 'played' END" % HAS_PARTS %}
{% set IS_WEIGHED = "weights IS NOT NULL OR " ~ HAS_PARTS %}

{# The CTEs `askers` and `played`, for someone who is not in the data. #}
{% macro plain(songs, amounts) -%}
askers AS MATERIALIZED (SELECT {{ store }}.unplanned(0) AS asker, NULL::VARCHAR AS user_id),

played AS (
    FROM askers, (
        {{ seed_plays(songs, amounts, "by_id") | indent(8) }}
    )
)
{%- endmacro %}

{# The CTEs `seed_parts` and `part_plays`. `arguments` are those of the macro seed_parts. #}
{% macro in_parts(arguments) -%}
seed_parts AS MATERIALIZED (FROM {{ store }}.seed_parts({{ arguments | join(", ") }})),
part_plays AS (FROM askers JOIN ({{ plays("seed_parts") }}) USING (asker))
{%- endmacro %}

{# All four, from the parameter `seed_songs` and the lists that go with it. #}
{% set amounts = "coalesce(weights::DOUBLE[], play_counts::DOUBLE[])" %}
{% set GIVEN -%}
{{ plain("seed_songs", amounts) }},

{{ in_parts([
    "seed_songs", amounts, "last_played",
    "CASE WHEN weights IS NULL THEN %s ELSE 'plays' END" % model.value("weighting"), recent.HALF_LIFE, recent.SINCE,
]) }}
{%- endset %}

{# Branches of a CASE, as in arguments.sql. #}
{% set CHECKS %}
{{ option.seed_checks("seed_songs") }}
{{ recent.VALUE_CHECKS }}
    WHEN {{ recent.IS_ASKED }} AND len(last_played::TIMESTAMP[]) IS DISTINCT FROM len({{ as_list("seed_songs") }})
        THEN {{ option.refuse("half_life and since need last_played, a list with one time for each song.") }}
{% endset %}
