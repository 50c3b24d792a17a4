-- One row per song, most listened first: the order in which tied weights are kept.
-- EASE is solved for listens times `scale`, and the two factors turn its weights back.
CREATE OR REPLACE TEMP TABLE ease_scales AS
SELECT
    song_key,
    popularity_rank,
    listeners / avg(listeners) OVER () AS popularity,
    pow(popularity, -{{ model.alpha | literal }} / 2) AS scale
FROM {{ store }}.song_counts;

SELECT
    song_key,
    scale AS heard_factor,
    pow(popularity, -{{ model.beta | literal }}) / scale AS candidate_factor
FROM ease_scales
ORDER BY popularity_rank;
