-- One row per hidden play of a song that is in training, numbered along its session. The users are
-- in a random order.
CREATE TEMP TABLE scored_steps AS
WITH known_steps AS (
    SELECT user_id, session, step, catalogue.song_key
    FROM {{ stage }}_hidden_steps JOIN {{ store }}.catalogue USING (song_id)
    QUALIFY count(*) OVER (PARTITION BY user_id, session) > 1
),

sampled_users AS (
    SELECT user_id, row_number() OVER (ORDER BY md5_number({{ seed }} || ':' || user_id)) AS place
    FROM (SELECT DISTINCT user_id FROM known_steps)
    ORDER BY place
    LIMIT {{ protocol.max_users | literal }}
)

SELECT
    (row_number() OVER (ORDER BY place, step))::INTEGER AS asker, user_id, song_key,
    dense_rank() OVER (ORDER BY place, session) AS cluster,
    row_number() OVER (PARTITION BY place, session ORDER BY step) - 1 AS plays_before
FROM known_steps JOIN sampled_users USING (user_id);

-- One row per case: a play that is to be foretold from those before it.
CREATE TEMP VIEW test_askers AS SELECT asker, user_id, cluster, 1 AS hidden FROM scored_steps WHERE plays_before > 0;
CREATE TEMP VIEW hidden_plays AS SELECT asker, song_key FROM scored_steps WHERE plays_before > 0;

SELECT count(*) FROM test_askers;
