{% import "api/options.sql" as option with context %}
{% set one_asker, may_fall_back, seeds, seed_counts = true, false, "seed_songs", "play_counts" %}
-- The n best songs for someone who has heard these songs, each given by id, title or
-- "artist - title": one row per song, best first.
CREATE OR REPLACE MACRO recommend_from(
    seed_songs, n := 10, why := false, play_counts := NULL,
    {{ option.filter_parameters }},
    {{ option.model_parameters }}
) AS TABLE
WITH
{% include "scoring/seed_plays.sql" %}


{% include "scoring/recommendations.sql" %};
