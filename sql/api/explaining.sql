{% import "api/arguments.sql" as option %}
{% import "api/model.sql" as model with context %}
{% import "api/recent.sql" as recent with context %}
{% import "api/seeds.sql" as seeds with context %}
{% from "method/new_songs.sql" import song_named with context %}
{% from "method/reasons.sql" import largest_first with context %}

{# The rest of an explaining macro, after the CTEs `askers` and `played`. #}
{% macro explained(has_seeds=false) -%}
{% if not has_seeds %}
{{ recent.plays(model.value("weighting")) }},

{% endif %}
wanted_song AS MATERIALIZED (SELECT song AS songrec_argument),

heard_song AS (
    SELECT song_key, listeners
    FROM {{ store }}.song_counts
    JOIN {{ store }}.find_songs((FROM wanted_song)::VARCHAR, false) USING (song_key)
),

any_song AS (
    {{ song_named("(FROM wanted_song)::VARCHAR") | indent }}
),

song_to_explain AS MATERIALIZED (
    SELECT asker, found.*
    FROM query_table(CASE WHEN {{ model.value("artist_boost") }} > 0 THEN 'any_song' ELSE 'heard_song' END) AS found
    CROSS JOIN askers
),

answer AS (
    SELECT COLUMNS(lambda name: name <> 'model' OR {{ model.IS_LABELLED }})
    FROM (
        SELECT *, {{ model.LABEL | indent(8) }} AS model
        FROM {{ store }}.explanation(
            {{ seeds.PLAYS if has_seeds else recent.PLAYS }}, 'song_to_explain',
            {{ model.arguments(seeds.IS_WEIGHED if has_seeds else recent.IS_ASKED) | indent(12) }}
            {{- ", parts := " ~ seeds.PARTS if has_seeds }}
        )
    )
)

FROM query_table(CASE
    {{ option.checks(groups.scoring) }}
    {{ seeds.CHECKS if has_seeds else recent.CHECKS }}
    {{ model.CHECKS }}
    ELSE 'answer'
END)
ORDER BY {{ largest_first("heard_song_id") }}
{%- endmacro %}
