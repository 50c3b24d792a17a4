{% from "method/reasons.sql" import strongest, strongest_seeds with context %}
-- One row per asker and song in `shares`: its reasons. `parts` is NULL unless a seed may be an artist.
CREATE OR REPLACE MACRO {{ store }}.strongest_reasons(shares, parts) AS TABLE
WITH by_song AS (
    {{ strongest("query_table(shares)") | indent }}
),

by_seed AS (
    {{ strongest_seeds("query_table(shares)", "query_table(parts)") | indent }}
)

FROM query_table(CASE WHEN parts IS NULL THEN 'by_song' ELSE 'by_seed' END);
