{% import "api/arguments.sql" as option %}
{% import "api/model.sql" as model with context %}
{% from "api/answers.sql" import seeds with context %}
{% from "scoring/parameters.sql" import any_given %}
{% set options = groups.filters + groups.scoring %}
{% set depth = "CASE WHEN NOT %s THEN n::BIGINT END" % any_given(groups.filters | reject("eq", "include_heard")) %}
-- `similar_songs`, for any store and options.
CREATE OR REPLACE MACRO {{ store }}.similar_to_song(song, n, {{ options | join(", ") }}) AS TABLE
WITH wanted AS MATERIALIZED (SELECT song AS songrec_argument),

{{ seeds("(FROM wanted)::VARCHAR", "NULL") }},

answer AS (
    SELECT COLUMNS(lambda name: name <> 'model' OR {{ model.IS_LABELLED }})
    FROM (
        SELECT *, {{ model.LABEL | indent(8) }} AS model
        FROM {{ store }}.nearest_songs(
            'played', {{ store }}.path('similar', {{ depth }}, {{ model.arguments() | indent(12) }}),
            n::BIGINT, {{ option.FILTERS }},
            {{ model.arguments() | indent(12) }}
        )
    )
)

FROM query_table(CASE
    {{ option.checks(["n"] + options) }}
    {{ model.CHECKS }}
    WHEN weighting IS NOT NULL
        THEN {{ option.refuse("weighting is about a history, so it does not apply to one song.") }}
    ELSE 'answer'
END);
