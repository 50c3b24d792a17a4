{% import "api/arguments.sql" as option %}
{% import "api/model.sql" as model with context %}
{% import "api/recent.sql" as recent with context %}
{% from "method/reasons.sql" import largest_first with context %}

{# The rest of an explaining macro, after the CTEs `askers` and `played`. #}
{% macro explained(seeds=none) -%}
{% if not seeds %}
{{ recent.plays(model.value("weighting")) }},

{% endif %}
wanted_song AS MATERIALIZED (SELECT song AS songrec_argument),

song_to_explain AS MATERIALIZED (
    SELECT asker, song_key, listeners
    FROM {{ store }}.song_counts
    JOIN {{ store }}.find_songs((FROM wanted_song)::VARCHAR, false) USING (song_key)
    CROSS JOIN askers
),

answer AS (
    SELECT COLUMNS(lambda name: name <> 'model' OR {{ model.IS_LABELLED }})
    FROM (
        SELECT *, {{ model.LABEL | indent(8) }} AS model
        FROM {{ store }}.explanation(
            {{ "'played'" if seeds else recent.PLAYS }}, 'song_to_explain',
            {{ model.arguments("weights IS NOT NULL" if seeds else recent.IS_ASKED) | indent(12) }}
        )
    )
)

FROM query_table(CASE
    {{ option.checks(groups.scoring) }}
    {{ option.seed_checks(seeds) if seeds else recent.CHECKS }}
    {{ model.CHECKS }}
    ELSE 'answer'
END)
ORDER BY {{ largest_first("heard_song_id") }}
{%- endmacro %}
