{% from "method/recency.sql" import recent_listeners %}
-- One row per asker and song with a recent listener: their number, as both bounds of a sum.
CREATE OR REPLACE MACRO {{ store }}.trending(askers, half_life, since) AS TABLE
SELECT asker, song_key, recent_listeners AS at_least, recent_listeners AS at_most
FROM (
    {{ recent_listeners(store ~ ".timeline", "half_life", "since") | indent }}
)
CROSS JOIN query_table(askers);
