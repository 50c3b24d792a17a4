-- One row per block of users, in order of id, cut by the terms that scoring them adds up.
{% include "bulk/song_work.sql" %}


WITH song_terms AS (
    SELECT
        song_key,
{% if listed_terms %}
        {{ listed_terms }} AS terms
{% else %}
        least(pairs, {{ state.sizes.songs }}) AS terms
{% endif %}
    FROM song_work
),

user_terms AS (
    SELECT user_key, sum(terms) + {{ 10 * n }} AS terms
    FROM (
        SELECT user_key, unnest(song_keys) AS song_key
        FROM {{ store }}.histories
{% if user_ids is not none %}
        WHERE user_key IN (
            SELECT user_key FROM {{ store }}.users
            WHERE user_id IN (SELECT unnest({{ user_ids | literal }}::VARCHAR[]))
        )
{% endif %}
    )
    JOIN song_terms USING (song_key)
    GROUP BY user_key
),

numbered AS (
    SELECT user_id, terms, sum(terms) OVER (ORDER BY user_id) // {{ terms_per_block }} AS block
    FROM user_terms
    JOIN {{ store }}.users USING (user_key)
)

SELECT
    min(user_id),
    max(user_id),
    {{ "list(user_id)" if user_ids is not none else "NULL" }},
    sum(terms)
FROM numbered
GROUP BY block
ORDER BY block
