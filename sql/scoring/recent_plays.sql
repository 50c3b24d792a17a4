{% from "method/recency.sql" import recent_plays, timeline_of with context %}
-- `plays`, with weights for play counts. `askers` has asker and user_key.
CREATE OR REPLACE MACRO {{ store }}.recent_plays(askers, plays, weighting, half_life, since) AS TABLE
{{ recent_plays("query_table(plays)", timeline_of("query_table(askers)"), "weighting", "half_life", "since") }};
