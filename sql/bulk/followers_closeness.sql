{% from "method/next/2_chances.sql" import closeness %}
-- One row per step before a play and after it, in order: what the song there gains.
SELECT ({{ closeness("distance", model) }})::DOUBLE
FROM generate_series(-{{ sequence.REACH }}, {{ sequence.REACH }}) AS distances (distance)
WHERE distance <> 0
ORDER BY distance
