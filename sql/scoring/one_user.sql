-- One row: the user asked about. Key -1 is someone who has heard nothing.
askers AS MATERIALIZED (
    SELECT
        CASE
            WHEN found_key IS NOT NULL THEN found_key
{% if nobody_when is defined %}
            WHEN {{ nobody_when }} THEN -1
{% endif %}
            ELSE error(format(
                'Unknown user: "{}" has no listens in the data.', coalesce(user::VARCHAR, 'NULL')
            ))
        END AS user_key,
        user::VARCHAR AS user_id
    FROM (SELECT min(user_key) AS found_key FROM {{ store }}.users WHERE user_id = user::VARCHAR)
),
