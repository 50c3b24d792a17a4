-- One row: how many rows of an input are held back.
{% from "ledger/rows.sql" import judged %}
SELECT count(*) FROM ({{ judged(view, known, old_rows) }}) WHERE is_known
