-- One row per block of users, in order of id, cut by the terms that scoring them adds up.
{% if listed_terms %}
WITH song_terms AS (SELECT song_key, {{ listed_terms }} AS terms FROM {{ store }}.song_counts),
{% else %}
{% include "bulk/song_work.sql" %}


-- A song with a deep list needs only its listeners, to verify the contenders.
WITH song_terms AS (
    SELECT
        song_key,
        CASE
            WHEN {{ is_plain }} AND cutoff IS NOT NULL THEN listeners
            ELSE least(pairs, {{ state.sizes.songs }})
        END AS terms
    FROM song_work
    JOIN {{ store }}.song_counts USING (song_key)
    LEFT JOIN (FROM {{ store }}.cutoffs WHERE {{ state.has_deep_lists and state.is_large }})
        USING (song_key)
),
{% endif %}

{% if is_boosted %}
boosted_terms AS (
    SELECT song_key, terms + count(artist_key) OVER (PARTITION BY artist_key) AS terms
    FROM song_terms
    JOIN {{ store }}.catalogue USING (song_key)
),

{% endif %}
user_terms AS (
    -- Memory goes to a sum for each song, and to the pairs that no other user in the block shares.
    SELECT user_key, least(sum(terms), {{ state.sizes.songs }} + sum(terms) // 8) + {{ 10 * n }} AS terms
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
    JOIN {{ "boosted_terms" if is_boosted else "song_terms" }} USING (song_key)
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
    {{ "list(user_id ORDER BY user_id)" if names_users else "NULL" }},
    sum(terms)
FROM numbered
GROUP BY block
ORDER BY block
