{% from "method/other_terms.sql" import boosted, listed with context %}
{% from "scoring/parameters.sql" import MODEL %}
-- Every term of the few `songs` that deep_sums leaves in the running. Pairs of popular songs cost
-- the most to count, and are mostly in the index. A heard song that lists them all is not counted.
CREATE OR REPLACE MACRO {{ store }}.verified_terms(heard, songs, {{ MODEL }}, parts := NULL) AS TABLE
WITH listed_terms AS MATERIALIZED (
    FROM (
        {{ listed("query_table(heard)", "neighbours") | indent(8) }}
    )
    SEMI JOIN query_table(songs) USING (asker, song_key)
),

unsettled_heard AS (
    FROM query_table(heard)
    ANTI JOIN (
        FROM (SELECT asker, heard_key AS song_key, count(*) AS size FROM listed_terms GROUP BY ALL)
        JOIN (SELECT asker, count(*) AS size FROM query_table(songs) GROUP BY ALL) USING (asker, size)
    ) USING (asker, song_key)
),

pair_terms AS (
    FROM listed_terms
    UNION ALL
    FROM {{ store }}.terms_of_songs('unsettled_heard', songs, {{ MODEL }})
    ANTI JOIN listed_terms USING (asker, heard_key, song_key)
),

measured_terms AS (FROM {{ store }}.apart_from_self('pair_terms', parts)),

boosted_terms AS (
    FROM measured_terms
    UNION ALL
    FROM (
        {{ boosted("query_table(heard)", "artist_boost", "false") | indent(8) }}
    )
    SEMI JOIN query_table(songs) USING (asker, song_key)
)

FROM query_table(CASE WHEN artist_boost > 0 THEN 'boosted_terms' ELSE 'measured_terms' END);
