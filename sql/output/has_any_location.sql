-- One row, if any song has a location.
SELECT true FROM {store}.media WHERE location IS NOT NULL LIMIT 1
