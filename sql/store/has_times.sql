-- One row, if any play has a time or a date.
SELECT true FROM {{ store }}.timeline WHERE played_at IS NOT NULL LIMIT 1
