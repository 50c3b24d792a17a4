-- The relations of split.sql, when a file says which listens are hidden.
CREATE TEMP TABLE test_pairs AS SELECT DISTINCT user_id, song_id FROM staged_listens;

CREATE TEMP VIEW test_training AS FROM {{ kept }} ANTI JOIN test_pairs USING (user_id, song_id);

CREATE TEMP TABLE test_sample AS
SELECT user_id, row_number() OVER (ORDER BY md5_number({{ seed }} || ':' || user_id)) AS place
FROM (SELECT DISTINCT user_id FROM test_pairs)
SEMI JOIN test_training USING (user_id)
ORDER BY place
LIMIT {{ protocol.max_users | literal }};

CREATE TEMP TABLE test_rows AS
FROM (
    SELECT user_id, song_id, play_count, false AS is_hidden FROM test_training
    UNION ALL
    SELECT user_id, song_id, NULL, true FROM test_pairs
)
SEMI JOIN test_sample USING (user_id);

-- The test listens that the data has too, and the test users of whom nothing else is known.
SELECT
    (SELECT count(*) FROM {{ listens }} SEMI JOIN test_pairs USING (user_id, song_id)),
    (
        SELECT count(DISTINCT user_id)
        FROM test_pairs
        ANTI JOIN (FROM {{ listens }} ANTI JOIN test_pairs USING (user_id, song_id)) USING (user_id)
    );
