{% from "bulk/asking.sql" import filter_values, weighed with context %}
-- One row per asker from `first` to `last` and song that their history rules out.
WITH heard AS NOT MATERIALIZED ({{ weighed(first, last) }})

SELECT asker, song_key FROM {{ store }}.hidden_songs('heard', {{ filter_values() }})
