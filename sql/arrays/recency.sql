{% from "method/next/4_seeds.sql" import recency %}
-- One row per number of later plays, in order: how much a play counts. The last stands for all more.
SELECT ({{ recency("back", model) }})::DOUBLE FROM generate_series(0, {{ sequence.LATEST_PLAYS }}) AS later (back) ORDER BY back
