{% from "method/4_mean.sql" import total_weights %}
-- One row per asker and heard song that has a deep list in the index, with that list's cutoff.
-- The cutoffs of a very long history add up to a looser bound than bounded_sums gives alone.
CREATE OR REPLACE MACRO {{ store }}.deep_heard(heard) AS TABLE
SELECT asker, song_key, cutoff
FROM {{ store }}.cutoffs
JOIN query_table(heard) USING (song_key)
SEMI JOIN (
    FROM ({{ total_weights("query_table(heard)") }}) WHERE total_weight <= {{ longest_deep_history }}
) USING (asker);
