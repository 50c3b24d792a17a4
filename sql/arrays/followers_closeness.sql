{% from "method/next/2_chances.sql" import closeness %}
-- One row per step back from a play and then per step on from it: what the song there gains.
SELECT ({{ closeness("distance", model) }})::DOUBLE
FROM generate_series(-{{ sequence.REACH }}, {{ sequence.REACH }}) AS distances (distance)
WHERE distance <> 0
ORDER BY distance > 0, abs(distance)
