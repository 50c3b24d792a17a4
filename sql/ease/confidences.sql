-- One row per play count that occurs, in order: what a listen with that count is worth.
SELECT play_count, 1 + {{ model.confidence | literal }} * ln(play_count::DOUBLE) AS confidence
FROM (SELECT DISTINCT play_count FROM ({% include "ease/play_counts.sql" %}))
ORDER BY play_count
