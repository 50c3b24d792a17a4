-- Short hashes of an input's first untimed rows. `within` spares a timed input a whole scan.
{% from "ledger/rows.sql" import IS_UNTIMED, mark %}
SELECT {{ mark(state.salt) }} % 4294967296
FROM (FROM {{ view }} {{ "LIMIT %d" % within if within }})
WHERE {{ IS_UNTIMED }}
LIMIT {{ length }}
