{% from "staging/times.sql" import played_at %}
-- The text of a date or time as a TIMESTAMP in UTC, or NULL if it is neither.
CREATE OR REPLACE MACRO {{ store }}.moment("time") AS
{{ played_at(["iso"]) }};
