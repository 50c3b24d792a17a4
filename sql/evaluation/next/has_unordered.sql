{% from "method/next/1_sessions.sql" import IS_ORDERED %}
-- One row: whether any play has no place in an order.
SELECT (SELECT sum(list_sum(play_counts)) FROM all_histories) <> sum(play_count) FROM all_events WHERE {{ IS_ORDERED }}
