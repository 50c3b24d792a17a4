{% from "evaluation/hiding.sql" import is_before, sample_and_rows %}
-- The relations of split.sql, when a file says which listens are hidden.
{% for table in ("pairs", "earlier", "finds", "sample", "rows") %}
DROP TABLE IF EXISTS test_{{ table }};
{% endfor %}

-- One row per listen in the file: when it began, if all its plays have a time.
CREATE TEMP TABLE test_pairs AS
SELECT user_id, song_id, CASE WHEN count(played_at) = count(*) THEN min(played_at) END AS began
FROM staged_listens
GROUP BY user_id, song_id;

-- One row per play of those listens that is sure to have come before the test.
CREATE TEMP TABLE test_earlier AS
SELECT {{ events }}.* FROM {{ events }} JOIN test_pairs USING (user_id, song_id) WHERE {{ is_before("began") }};

CREATE OR REPLACE TEMP VIEW test_events AS
FROM {{ events }} ANTI JOIN test_pairs USING (user_id, song_id) UNION ALL FROM test_earlier;

CREATE OR REPLACE TEMP VIEW test_training AS
FROM {{ kept }} ANTI JOIN test_pairs USING (user_id, song_id)
UNION ALL
SELECT user_id, song_id, sum(play_count)::BIGINT
FROM test_earlier SEMI JOIN {{ kept }} USING (user_id, song_id)
GROUP BY user_id, song_id;

{{ sample_and_rows("test", protocol, seed, "ANTI JOIN test_training USING (user_id, song_id)") }}

-- The test listens that were taken out of the data, those that are replays, and the test users of
-- whom nothing else is known.
SELECT
    (
        SELECT count(*)
        FROM {{ listens }} SEMI JOIN test_pairs USING (user_id, song_id) ANTI JOIN test_earlier USING (user_id, song_id)
    ),
    (SELECT count(*) FROM test_pairs SEMI JOIN test_earlier USING (user_id, song_id)),
    (
        SELECT count(DISTINCT user_id)
        FROM test_pairs
        ANTI JOIN (FROM {{ listens }} ANTI JOIN test_pairs USING (user_id, song_id)) USING (user_id)
        ANTI JOIN test_earlier USING (user_id)
    );
