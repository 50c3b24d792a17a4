{% import "api/answers.sql" as answer with context %}
{% import "api/arguments.sql" as option %}
{% import "api/model.sql" as model with context %}
{% import "api/seeds.sql" as seeds with context %}
{% set options = groups.filters + groups.scoring %}
-- The n best songs for someone who has heard these songs, each given by id, title or
-- "artist - title": one row per song, best first. With `by_artist`, a seed may also be a song with no
-- listener, or "artist:Name". `by_id` says that all are ids, which saves time.
CREATE OR REPLACE MACRO recommend_from(
    seed_songs, {{ option.parameters(["n", "why"]) }}, play_counts := NULL,
    {{ option.parameters(options) }}, weights := NULL,
    {{ seeds.PARAMETERS }}
) AS TABLE
WITH {{ seeds.GIVEN }},

answer AS (
    {{ answer.recommendations("one", has_seeds=true) | indent }}
)

FROM query_table(CASE
    {{ option.checks(["n", "why"] + options) }}
    {{ seeds.CHECKS }}
    {{ model.CHECKS }}
    ELSE 'answer'
END) AS songs
ORDER BY songs.rank;
