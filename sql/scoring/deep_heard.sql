-- One row per asker and heard song that has a deep list in the index, with that list's cutoff.
-- For plain Jaccard, a very long history's cutoffs add up to a looser bound than bounded_sums gives.
CREATE OR REPLACE MACRO {{ store }}.deep_heard(heard, is_plain) AS TABLE
SELECT asker, song_key, weight, cutoff
FROM {{ store }}.cutoffs
JOIN (
    FROM query_table(heard)
    QUALIFY NOT is_plain OR count(*) OVER (PARTITION BY asker) <= {{ longest_deep_history }}
) USING (song_key);
