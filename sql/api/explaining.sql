{% import "api/arguments.sql" as option %}
{% import "api/model.sql" as model with context %}
{% from "method/reasons.sql" import largest_first with context %}

{# The rest of an explaining macro, after the relations `askers` and `plays`. #}
{% macro explained(askers, plays, seeds=none) -%}
wanted_song AS MATERIALIZED (SELECT song AS songrec_argument),

song_to_explain AS MATERIALIZED (
    SELECT asker, song_key, listeners
    FROM {{ store }}.song_counts
    JOIN {{ store }}.find_songs((FROM wanted_song)::VARCHAR, false) USING (song_key)
    CROSS JOIN {{ askers }}
),

answer AS (
    SELECT COLUMNS(lambda name: name <> 'model' OR {{ model.IS_LABELLED }})
    FROM (
        SELECT *, {{ model.LABEL | indent(8) }} AS model
        FROM {{ store }}.explanation('{{ plays }}', 'song_to_explain', {{ model.arguments(seeds) | indent(8) }})
    )
)

FROM query_table(CASE
    {{ option.checks(groups.scoring) }}
    {{ option.seed_checks(seeds) if seeds }}
    {{ model.CHECKS }}
    ELSE 'answer'
END)
ORDER BY {{ largest_first("heard_song_id") }}
{%- endmacro %}
