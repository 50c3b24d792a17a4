{% from "bulk/asking.sql" import filter_values, weighed with context %}
{% from "method/4_mean.sql" import total_weights %}
-- One row per asker, in order: how many songs are heard or hidden, and the divisor of their mean.
WITH heard AS NOT MATERIALIZED ({{ weighed() }})

SELECT asker, entries, total_weight
FROM (
    SELECT asker, count(*) AS entries
    FROM (
        SELECT asker FROM heard
        UNION ALL
        SELECT asker FROM {{ store }}.hidden_songs('heard', {{ filter_values() }})
    )
    GROUP BY asker
)
JOIN ({{ total_weights("heard") }}) USING (asker)
ORDER BY asker
