{% from "method/askers.sql" import stranger %}
{% from "method/chain.sql" import chain with context %}
-- The method as `--show-sql` prints it, which answers a question with no options on a small store.
-- Having no choices to make, it starts several times as fast as `recommendations`.
CREATE OR REPLACE MACRO {{ store }}.plain_recommendations(user, n) AS TABLE
WITH asked AS MATERIALIZED (
    -- A caller's column can be the argument, so that is read where none of ours is in sight.
    SELECT coalesce(min(songrec_key), {{ stranger("user") }}) AS songrec_key, min(songrec_id) AS songrec_id
    FROM {{ store }}.users AS songrec_users (songrec_id, songrec_key)
    WHERE songrec_id = user::VARCHAR
),

played AS (
    SELECT unnest(song_keys) AS song_key FROM {{ store }}.histories JOIN asked ON user_key = songrec_key
),

{{ chain("played", "songrec_id", "n") }}
CROSS JOIN asked;
