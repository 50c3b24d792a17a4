-- One row: an input's number of untimed rows, the hash of its ending, its digest, and the digest
-- of its first rows for each of `lengths`. A sum lets known rows change places among themselves.
{% from "ledger/rows.sql" import marked %}
SELECT
    count(*),
    arg_max(ending, place),
    sum(mark),
{% for length in lengths %}
    sum(mark) FILTER (place <= {{ length }}),
{% endfor %}
FROM ({{ marked(view, state.salt) }})
