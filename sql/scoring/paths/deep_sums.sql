-- Bounds on the sums of Jaccards, from the index. Popular songs have deep lists there, and a song
-- missing from a list adds at most that list's cutoff. bounded_sums has the other heard songs.
-- A song with no row has at most the sum of the cutoffs: the asker's slack.
CREATE OR REPLACE MACRO {{ store }}.deep_sums(heard) AS TABLE
WITH deep AS MATERIALIZED (FROM {{ store }}.deep_heard(heard)),
shallow AS (FROM query_table(heard) ANTI JOIN deep USING (asker, song_key)),

parts AS (
    SELECT asker, other_key AS song_key, similarity AS at_least, similarity - cutoff AS past_slack
    FROM {{ store }}.neighbours
    JOIN deep USING (song_key)
    UNION ALL
    FROM {{ store }}.bounded_sums('shallow')
)

SELECT asker, song_key, at_least, past_slack + coalesce(slack, 0) AS at_most
FROM (
    SELECT asker, song_key, sum(at_least) AS at_least, sum(past_slack) AS past_slack
    FROM parts
    GROUP BY asker, song_key
)
LEFT JOIN (SELECT asker, sum(cutoff) AS slack FROM deep GROUP BY asker) USING (asker);
