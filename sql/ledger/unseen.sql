-- The rows of staged_listens that the store has not taken in before, in their inputs' order.
{% from "ledger/rows.sql" import IS_UNTIMED, judged %}
CREATE OR REPLACE TEMP VIEW unseen_listens AS
{% for cut in cuts %}
{% if cut.is_whole and not cut.old_rows %}
FROM {{ cut.view }} WHERE {{ "NOT " ~ IS_UNTIMED if cut.has_times else "false" }}
{% if cut.new_files %}
UNION ALL
FROM {{ cut.new_files }} WHERE {{ IS_UNTIMED }}
{% endif %}
{% elif cut.known or cut.old_rows %}
SELECT * EXCLUDE (is_known) FROM ({{ judged(cut.view, cut.known, cut.old_rows) }}) WHERE NOT is_known
{% else %}
FROM {{ cut.view }}
{% endif %}
{{ "UNION ALL" if not loop.last }}
{% else %}
FROM staged_listens WHERE false
{% endfor %}
