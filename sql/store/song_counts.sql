{% macro count_listeners(changes=none, sign=1, key_limit=none) %}
-- Ranks the catalogue again, after adding any listens in `changes`, or with sign -1 taking them away.
CREATE OR REPLACE TABLE {{ store }}.song_counts AS
WITH counted AS (
    SELECT song_key, listeners FROM {{ store }}.song_counts
{% if changes %}
    UNION ALL
    -- The remainder changes no key. It shows the planner that the keys fit in an array.
    SELECT (song_key::UINTEGER % {{ key_limit }})::INTEGER, {{ sign }} * count(*)
    FROM {{ changes }}
    GROUP BY song_key::UINTEGER % {{ key_limit }}
{% endif %}
),

summed AS (
    SELECT song_key, sum(listeners)::INTEGER AS listeners FROM counted GROUP BY song_key
)

SELECT
    song_key,
    coalesce(listeners, 0) AS listeners,
    row_number() OVER (ORDER BY coalesce(listeners, 0) DESC, song_id)::INTEGER AS popularity_rank
FROM {{ store }}.catalogue
LEFT JOIN summed USING (song_key)
ORDER BY song_key;
{% endmacro %}
