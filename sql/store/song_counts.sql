{% macro count_listeners(changes, sign, key_limit) %}
-- Adds the listens in `changes` to the listener counts, or with sign -1 takes them away.
CREATE OR REPLACE TABLE {{ store }}.song_counts AS
WITH counted AS (
    SELECT song_key, listeners FROM {{ store }}.song_counts
    UNION ALL
    -- The remainder changes no key. It shows the planner that the keys fit in an array.
    SELECT (song_key::UINTEGER % {{ key_limit }})::INTEGER, {{ sign }} * count(*)
    FROM {{ changes }}
    GROUP BY song_key::UINTEGER % {{ key_limit }}
),

summed AS (
    SELECT song_key, sum(listeners)::INTEGER AS listeners FROM counted GROUP BY song_key
)

SELECT
    song_key,
    listeners,
    row_number() OVER (ORDER BY listeners DESC, song_id)::INTEGER AS popularity_rank
FROM summed
JOIN {{ store }}.catalogue USING (song_key)
WHERE listeners > 0
ORDER BY song_key;
{% endmacro %}
