{% from "method/artist_seeds.sql" import parts with context %}
-- One row per song and way in which it is a seed, with its weight. See method/artist_seeds.sql.
CREATE OR REPLACE MACRO {{ store }}.seed_parts(seed_songs, amounts, times, weighting, half_life, since) AS TABLE
{{ parts("seed_songs", "amounts", "times", "weighting", "half_life", "since") }};
