{% from "store/described.sql" import FIELDS with context %}
-- One row, if load/details.sql has anything to do.
SELECT true FROM staged_tracks WHERE {{ FIELDS | join(" IS NOT NULL OR ") }} IS NOT NULL
UNION ALL
SELECT true FROM staged_mismatches
LIMIT 1
