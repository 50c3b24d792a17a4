{% from "method/next/1_sessions.sql" import IS_ORDERED %}
-- One row per user with plays in an order: how many.
SELECT user_key, count(*) FROM {{ store }}.timeline WHERE {{ IS_ORDERED }} GROUP BY user_key ORDER BY user_key
