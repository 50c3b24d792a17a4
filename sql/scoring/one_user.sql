-- One row: the user asked about. With a fallback, an unknown user is one who has heard nothing.
askers AS MATERIALIZED (
    SELECT
        CASE
            WHEN count(*) > 0 THEN any_value(user_key)
{% if may_fall_back %}
            WHEN fallback IS NOT NULL THEN -1
{% endif %}
            ELSE error(format(
                'Unknown user: "{}" has no listens in the data.', coalesce(user::VARCHAR, 'NULL')
            ))
        END AS user_key,
        user::VARCHAR AS user_id
    FROM {{ store }}.users
    WHERE users.user_id = user::VARCHAR
),
