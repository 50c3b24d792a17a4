{% from "store/song_counts.sql" import count_listeners with context %}
-- Fills the scratch store around its histories. It keeps the source's keys, so no id is looked up.
INSERT INTO {{ store }}.users SELECT user_id, user_key FROM all_histories SEMI JOIN {{ store }}.histories USING (user_key);
INSERT INTO {{ store }}.catalogue FROM all_songs SEMI JOIN (SELECT DISTINCT song_key FROM {{ store }}.listens) USING (song_key);

{{ count_listeners(store ~ ".listens", 1, key_limit) }}

-- The sessions are as they were cut before any was hidden.
INSERT INTO {{ store }}.timeline BY NAME
SELECT user_key, song_key, false AS is_exact, session AS session_id, step AS "position" FROM {{ stage }}_steps;
