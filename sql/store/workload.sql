-- One row: about how many pairs the method counts for a typical user, and at least for the longest.
SELECT
    (SELECT sum(listeners::DOUBLE * listeners) FROM {{ store }}.song_counts) / count(*)
        * sum(songs::DOUBLE * songs) / sum(songs),
    max(songs) ** 2
FROM (SELECT len(song_keys) AS songs FROM {{ store }}.histories)
