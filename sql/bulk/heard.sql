{% from "bulk/asking.sql" import weighed with context %}
-- One row per asker from `first` to `last` and heard song that counts: its weight.
FROM ({{ weighed(first, last) }}) WHERE weight > 0
