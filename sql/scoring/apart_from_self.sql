{% from "method/artist_seeds.sql" import apart_from_self %}
-- `terms`, less those of stand-ins with themselves. `parts` is NULL unless a seed may be an artist.
CREATE OR REPLACE MACRO {{ store }}.apart_from_self(terms, parts) AS TABLE
WITH other_terms AS (
    {{ apart_from_self("query_table(terms)", "query_table(parts)") | indent }}
)

FROM query_table(CASE WHEN parts IS NULL THEN terms ELSE 'other_terms' END);
