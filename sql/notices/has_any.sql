-- One row, if any song has a value in this column.
SELECT true FROM {{ store }}.catalogue WHERE {{ column }} IS NOT NULL LIMIT 1
