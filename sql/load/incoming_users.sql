-- One row per gathered user. New users get the next keys.
CREATE OR REPLACE TEMP TABLE incoming_users AS
SELECT
    position,
    user_id,
    known.user_key IS NULL AS is_new,
    coalesce(
        known.user_key,
        (SELECT coalesce(max(user_key), -1) FROM {{ store }}.users)
            + row_number() OVER (ORDER BY known.user_key IS NULL DESC, position)
    )::INTEGER AS user_key
FROM (SELECT rowid AS position, user_id FROM gathered WHERE user_id IS NOT NULL)
LEFT JOIN (
    FROM {{ store }}.users {{ "WHERE false" if is_first else "SEMI JOIN gathered USING (user_id)" }}
) AS known USING (user_id);

INSERT INTO {{ store }}.users
SELECT user_id, user_key FROM incoming_users WHERE is_new{{ " ORDER BY user_id" if state.lasting }};
