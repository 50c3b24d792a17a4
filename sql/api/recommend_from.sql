{% import "api/answers.sql" as answer with context %}
{% import "api/arguments.sql" as option %}
{% import "api/model.sql" as model with context %}
{% set options = groups.filters + groups.scoring %}
-- The n best songs for someone who has heard these songs, each given by id, title or
-- "artist - title": one row per song, best first.
CREATE OR REPLACE MACRO recommend_from(
    seed_songs, {{ option.parameters(["n", "why"]) }}, play_counts := NULL,
    {{ option.parameters(options) }}, weights := NULL
) AS TABLE
WITH {{ answer.seeds("seed_songs", "coalesce(weights::DOUBLE[], play_counts::DOUBLE[])") }},

answer AS (
    {{ answer.recommendations("one", has_seeds=true) | indent }}
)

FROM query_table(CASE
    {{ option.checks(["n", "why"] + options) }}
    {{ option.seed_checks("seed_songs") }}
    {{ model.CHECKS }}
    ELSE 'answer'
END) AS songs
ORDER BY songs.rank;
