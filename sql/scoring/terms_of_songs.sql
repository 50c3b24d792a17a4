{% from "method/3_similarity.sql" import formula, listener_weight, overlap with context %}
{% from "scoring/parameters.sql" import BY_NAME, MODEL %}
-- What method_terms gives for the few `songs`, which have asker, song_key and listeners. Counting
-- starts from both songs' listeners, so the work is small when they are.
CREATE OR REPLACE MACRO {{ store }}.terms_of_songs(heard, songs, {{ MODEL }}) AS TABLE
WITH song_listens AS (
    SELECT asker, song_key, listeners, user_key
    FROM {{ store }}.listens
    JOIN query_table(songs) USING (song_key)
),

-- Two numbers are joined as one, and grouped as one: the planner would otherwise pair every heard
-- song with every wanted one first, or group each side before the join. The listener counts ride
-- along, since joining them to a long history's pairs afterwards can run out of memory.
heard_listens AS (
    SELECT
        asker::BIGINT * 4294967296 + user_key AS asker_and_listener,
        song_key AS heard_key, listeners AS heard_listeners, weight, 1 AS listener_weight
    FROM {{ store }}.listens
    JOIN query_table(heard) USING (song_key)
),

weighted_listens AS (
    SELECT heard_listens.* REPLACE ({{ listener_weight("alpha") }} AS listener_weight)
    FROM {{ store }}.histories
    JOIN heard_listens ON user_key = (asker_and_listener & 4294967295)::INTEGER
),

pairs AS (
    SELECT
        asker, heard_key::BIGINT * 4294967296 + song_key AS pair, heard_listeners, weight, listeners,
        count(*) AS shared_listeners, {{ overlap(BY_NAME) }} AS overlap
    FROM query_table(CASE WHEN measure = 'rp3beta' THEN 'weighted_listens' ELSE 'heard_listens' END)
    JOIN song_listens
        ON asker_and_listener = asker::BIGINT * 4294967296 + user_key
    GROUP BY ALL
)

SELECT
    asker, (pair >> 32)::INTEGER AS heard_key, (pair & 4294967295)::INTEGER AS song_key,
    shared_listeners, weight,
    {{ formula(BY_NAME, "overlap", "heard_listeners", "listeners") | indent }} AS similarity
FROM pairs;
