{# What the public macros have in common: who asks, and the columns of the answer. #}
{% import "api/arguments.sql" as option %}
{% import "api/model.sql" as model with context %}
{% import "api/recent.sql" as recent with context %}
{% import "api/seeds.sql" as seeds with context %}
{% import "method/askers.sql" as askers with context %}

{# The CTEs `wanted`, `askers` and `played`. A caller's column can be the argument, so that is read
   where none of our own columns is in sight. #}
{% macro one_user(user, may_be_unknown=false) -%}
wanted AS MATERIALIZED (SELECT {{ user }} AS songrec_argument),

askers AS MATERIALIZED (
    SELECT {{ store }}.unplanned(0) AS asker, (FROM wanted)::VARCHAR AS user_id, user_key
    FROM (
        {{ askers.user_key("(FROM wanted)::VARCHAR", may_be_unknown) | indent(8) }}
    )
),

played AS (
    {{ askers.user_plays("askers") | indent }}
)
{%- endmacro %}

{# The recommendations for the CTEs `askers` and `played`, or a user's `recent`, with the columns
   that were asked for. #}
{% macro recommendations(question, has_seeds=false, may_fall_back=false) -%}
{% set scoring = model.arguments(seeds.IS_WEIGHED if has_seeds else recent.IS_ASKED) %}
SELECT COLUMNS(lambda name: CASE
    WHEN name IN ('why', 'reasons') THEN why IS TRUE
{% if may_fall_back %}
    WHEN name = 'fallback' THEN fallback IS NOT NULL
{% endif %}
    WHEN name = 'model' THEN {{ model.IS_LABELLED }}
    ELSE true
END)
FROM (
    SELECT
        user_id, rank, song_id, title, artist, score, why_text AS "why",
{% if may_fall_back %}
        user_key IS NULL AS "fallback",
{% endif %}
        {{ model.LABEL | indent(8) }} AS model,
        reasons
    FROM {{ store }}.recommendations(
        'askers', {{ seeds.PLAYS if has_seeds else recent.PLAYS }},
        {{ store }}.path('{{ question }}', NULL, {{ scoring | indent(8) }}),
        n::BIGINT, why IS TRUE, {{ option.FILTERS }},
        {{ scoring | indent(8) }}{{ ", parts := " ~ seeds.PARTS if has_seeds }}
    )
    JOIN askers USING (asker)
)
{%- endmacro %}
