{% from "method/other_terms.sql" import boosted with context %}
{% from "scoring/parameters.sql" import MODEL %}
-- One row per asker and term of their sums, by a path that gives terms.
CREATE OR REPLACE MACRO {{ store }}.terms(heard, path, {{ MODEL }}, parts := NULL) AS TABLE
WITH method_terms AS (FROM {{ store }}.method_terms(heard, {{ MODEL }})),
packed_terms AS (FROM {{ store }}.packed_terms(heard, {{ MODEL }})),
one_song_terms AS (FROM {{ store }}.one_song_terms(heard, {{ MODEL }})),
indexed_terms AS (FROM {{ store }}.indexed_terms(heard)),
learned_terms AS (FROM {{ store }}.learned_terms(heard)),
measured_terms AS (FROM {{ store }}.apart_from_self(path, parts)),

boosted_terms AS (
    FROM measured_terms
    UNION ALL (
        {{ boosted("query_table(heard)", "artist_boost", "false") | indent(8) }}
    )
)

FROM query_table(CASE WHEN artist_boost > 0 THEN 'boosted_terms' ELSE 'measured_terms' END);
