-- One row per play count that occurs, in order: what a listen with that count is worth.
SELECT play_count, 1 + {{ model.confidence | literal }} * ln(play_count::DOUBLE) AS confidence
FROM (SELECT DISTINCT unnest(play_counts) AS play_count FROM {{ store }}.histories)
ORDER BY play_count
