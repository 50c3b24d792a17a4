{% from "method/recency.sql" import HAS_TRUE_TIME %}
-- One row: how many of the plays that have just arrived are dated in the future, and the latest.
SELECT count(*), max(played_at)::VARCHAR
FROM {{ store }}.timeline
WHERE NOT ({{ HAS_TRUE_TIME }}) AND coalesce(arrival > {{ after }}, true)
