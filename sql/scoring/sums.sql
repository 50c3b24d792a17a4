{% from "method/4_mean.sql" import sums %}
{% from "scoring/parameters.sql" import IS_PLAIN, MODEL %}
-- One row per asker and song with a term, by any path: bounds on the sum of its terms. Where every
-- term is known, the two bounds are equal.
CREATE OR REPLACE MACRO {{ store }}.sums(heard, path, {{ MODEL }}, parts := NULL) AS TABLE
WITH bounded_sums AS (FROM {{ store }}.bounded_sums(heard)),
bounded_sums_of_one AS (FROM {{ store }}.bounded_sums_of_one(heard)),
deep_sums AS (FROM {{ store }}.deep_sums(heard, {{ MODEL }}, parts := parts)),

complete_sums AS (
    SELECT asker, song_key, total AS at_least, total AS at_most
    FROM (
        {{ sums("%s.terms(heard, path, %s, parts := parts)" % (store, MODEL), IS_PLAIN) | indent(8) }}
    )
)

FROM query_table(CASE WHEN path LIKE '%terms' THEN 'complete_sums' ELSE path END);
