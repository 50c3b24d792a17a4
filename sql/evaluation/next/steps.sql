{% from "method/next/1_sessions.sql" import steps %}
-- One row per play of `events` that has an order.
CREATE TEMP TABLE {{ name }} AS
{{ steps(events, session_gap) }};
