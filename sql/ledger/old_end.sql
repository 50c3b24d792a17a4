-- One row: the place in an edited log of the row with which it used to end.
{% from "ledger/rows.sql" import marked %}
SELECT coalesce(arg_min(place, abs(place - {{ rows }})), {{ rows }})
FROM ({{ marked(view, state.salt) }})
WHERE ending = {{ ending | literal }}
