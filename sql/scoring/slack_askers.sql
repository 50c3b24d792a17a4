-- One row per asker: the most that a song with no row in deep_sums can have.
CREATE OR REPLACE MACRO {{ store }}.slack_askers(askers, heard, is_plain) AS TABLE
SELECT asker, coalesce(sum(weight * cutoff), 0) AS slack
FROM query_table(askers)
LEFT JOIN {{ store }}.deep_heard(heard, is_plain) USING (asker)
GROUP BY asker;
