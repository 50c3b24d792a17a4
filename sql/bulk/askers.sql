{% from "bulk/asking.sql" import weighed with context %}
{% from "method/filters.sql" import hidden with context %}
-- One row per asker, in order: how many songs are heard or hidden, and the divisor of their mean.
WITH heard AS NOT MATERIALIZED ({{ weighed() }})

SELECT asker, count(*), sum(weight)
FROM (SELECT asker, weight FROM heard UNION ALL SELECT asker, 0 FROM ({{ hidden("heard") | indent }}))
GROUP BY asker
ORDER BY asker
