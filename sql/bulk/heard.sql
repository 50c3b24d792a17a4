{% from "bulk/asking.sql" import weighed with context %}
-- One row per asker from `first` to `last` and heard song: its weight.
{{ weighed(first, last) }}
