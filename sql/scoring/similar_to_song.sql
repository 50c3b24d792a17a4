{% import "api/arguments.sql" as option %}
{% import "api/model.sql" as model with context %}
{% import "api/seeds.sql" as seeds with context %}
{% from "scoring/parameters.sql" import any_given %}
{% set options = groups.filters + groups.scoring %}
{% set depth = "CASE WHEN NOT %s THEN n::BIGINT END" % any_given(groups.filters | reject("eq", "include_heard")) %}
-- `similar_songs`, for any store and options.
CREATE OR REPLACE MACRO {{ store }}.similar_to_song(song, n, {{ options | join(", ") }}, by_id, by_artist) AS TABLE
WITH wanted AS MATERIALIZED (SELECT song AS songrec_argument),

{{ seeds.plain("(FROM wanted)::VARCHAR", "NULL") }},

{{ seeds.in_parts(["(FROM wanted)::VARCHAR", "NULL", "NULL", "'none'", "NULL::INTERVAL", "NULL"]) }},

near_song AS (
    FROM {{ store }}.nearest_songs(
        'played', {{ store }}.path('similar', {{ depth }}, {{ model.arguments() | indent(8) }}),
        n::BIGINT, {{ option.FILTERS }},
        {{ model.arguments() | indent(8) }}
    )
),

-- The similarity to an artist is the weighted mean of those to the stand-ins.
near_artist AS (
    SELECT rank, song_id, title, artist, NULL::BIGINT AS shared_listeners, score AS similarity
    FROM {{ store }}.recommendations(
        'askers', 'part_plays', {{ store }}.path('one', NULL, {{ model.arguments("true") | indent(8) }}),
        n::BIGINT, false, {{ option.FILTERS }},
        {{ model.arguments("true") | indent(8) }}, parts := 'seed_parts'
    )
    WHERE score > 0
),

answer AS (
    SELECT COLUMNS(lambda name: name <> 'model' OR {{ model.IS_LABELLED }})
    FROM (
        SELECT *, {{ model.LABEL | indent(8) }} AS model
        FROM query_table(CASE WHEN by_artist IS TRUE THEN 'near_artist' ELSE 'near_song' END)
    )
)

FROM query_table(CASE
    {{ option.checks(["n"] + options) }}
    {{ model.CHECKS }}
    WHEN weighting IS NOT NULL
        THEN {{ option.refuse("weighting is about a history, so it does not apply to one song.") }}
    ELSE 'answer'
END);
