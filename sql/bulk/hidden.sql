{% from "bulk/asking.sql" import weighed with context %}
{% from "method/filters.sql" import hidden with context %}
-- One row per asker from `first` to `last` and song that their history rules out.
WITH heard AS NOT MATERIALIZED ({{ weighed(first, last) }})
FROM ({{ hidden("heard") | indent }})
