-- One row per song, most listened first: the order in which tied weights are kept.
-- EASE is solved for listens times `scale`, and the weights are multiplied back by two factors:
-- the heard song's scale, and the candidate's factor.
SELECT
    song_key,
    listeners,
    pow(popularity, -{{ model.alpha | literal }} / 2) AS scale,
    pow(popularity, {{ model.alpha | literal }} / 2 - {{ model.beta | literal }}) AS candidate_factor
FROM (SELECT *, listeners / avg(listeners) OVER () AS popularity FROM {{ store }}.song_counts WHERE listeners > 0)
ORDER BY popularity_rank
