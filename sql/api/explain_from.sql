{% import "api/seeds.sql" as seeds with context %}
{% from "api/arguments.sql" import parameters %}
{% from "api/explaining.sql" import explained with context %}
-- Why a song scores what it does for some seed songs: one row per seed, largest share first.
CREATE OR REPLACE MACRO explain_from(
    seed_songs, song, play_counts := NULL, weights := NULL, {{ parameters(groups.scoring) }},
    {{ seeds.PARAMETERS }}
) AS TABLE
WITH {{ seeds.GIVEN }},

{{ explained(has_seeds=true) }};
