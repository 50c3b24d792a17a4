{% from "method/next/1_sessions.sql" import IS_ORDERED %}
-- One row, if any play has a place in an order.
SELECT true FROM {{ store }}.timeline WHERE {{ IS_ORDERED }} LIMIT 1
