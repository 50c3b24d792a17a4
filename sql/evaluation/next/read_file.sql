{% from "method/next/1_sessions.sql" import IS_ORDERED, steps %}
-- One row per play in the test file that has an order. As in a store, a play with a time counts once.
CREATE OR REPLACE TEMP TABLE file_events AS
FROM (SELECT *, is_date_only IS FALSE AS is_exact FROM staged_listens)
WHERE {{ IS_ORDERED }}
QUALIFY NOT is_exact OR 1 = row_number() OVER (PARTITION BY user_id, song_id, played_at ORDER BY session_id, "position");

CREATE OR REPLACE TEMP TABLE test_hidden_steps AS
SELECT user_key AS user_id, song_key AS song_id, session, step
FROM (
    {{ steps("(SELECT *, user_id AS user_key, song_id AS song_key FROM file_events)", session_gap) | indent }}
);

-- One row per play of the data that is not in the file. Unless both have its time, its session tells.
CREATE OR REPLACE TEMP VIEW other_events AS
FROM {{ events }} AS own
ANTI JOIN (FROM file_events WHERE is_exact) USING (user_id, song_id, played_at)
ANTI JOIN file_events AS given
    ON own.user_id = given.user_id AND own.song_id = given.song_id AND own.session_id = given.session_id
    AND NOT (own.is_exact AND given.is_exact) AND (own.played_at::DATE = given.played_at::DATE) IS NOT FALSE;

-- One row: how many plays the file has, and how many of the data's are in it.
SELECT (SELECT count(*) FROM file_events), (SELECT count(*) FROM {{ events }}) - (SELECT count(*) FROM other_events);
