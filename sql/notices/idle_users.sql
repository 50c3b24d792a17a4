{% from "method/recency.sql" import counts with context %}
-- One row: how many of the users to be scored have no play that counts as recent, and one of them.
SELECT count(*), min(user_id)
FROM {{ store }}.users
ANTI JOIN (
    SELECT DISTINCT user_key FROM {{ store }}.timeline
    WHERE {{ counts() }}
) USING (user_key)
{% if user_ids is not none %}
WHERE user_id IN (SELECT unnest({{ user_ids | literal }}::VARCHAR[]))
{% endif %}
