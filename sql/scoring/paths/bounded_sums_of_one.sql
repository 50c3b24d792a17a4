{% from "scoring/paths/bounded_sums.sql" import definition with context %}
-- One asker's sums over all their songs are many, and are worth an array.
{{ definition("bounded_sums_of_one", of_one=true) }}
