-- One row: the user asked about. Without a history, they are someone who has heard nothing.
askers AS MATERIALIZED (
    SELECT
        {{ store }}.unplanned(0) AS user_key,
        user::VARCHAR AS user_id,
        CASE
            WHEN found_key IS NOT NULL THEN found_key
{% if nobody_when is defined %}
            WHEN {{ nobody_when }} THEN NULL
{% endif %}
            ELSE error(format(
                'Unknown user: "{}" has no listens in the data.', coalesce(user::VARCHAR, 'NULL')
            ))
        END AS history_key
    FROM (SELECT min(user_key) AS found_key FROM {{ store }}.users WHERE user_id = user::VARCHAR)
),
