{% import "method/new_songs.sql" as new with context %}
{% from "method/other_terms.sql" import boosted, learned, unlearned with context %}
{% from "method/reasons.sql" import shares with context %}
{% from "scoring/parameters.sql" import MODEL, arguments_for %}
-- One row per one of the few `songs` and heard song that adds to its score. With a boost, `songs` has
-- artist_group too.
CREATE OR REPLACE MACRO {{ store }}.shares(heard, songs, {{ MODEL }}, parts := NULL) AS TABLE
WITH unlearned_heard AS ({{ unlearned("query_table(heard)") | indent }}),
counted_terms AS (FROM {{ store }}.terms_of_songs(heard, songs, {{ MODEL }})),
indexed_terms AS (FROM {{ store }}.indexed_terms(heard)),

learned_terms AS (
    {{ learned("query_table(heard)") | indent }}
    UNION ALL
    FROM {{ store }}.terms_of_songs('unlearned_heard', songs, {{ arguments_for(jaccard) }})
),

measured_terms AS (
    FROM {{ store }}.apart_from_self(CASE
        WHEN measure = 'ease' THEN 'learned_terms' WHEN indexed THEN 'indexed_terms' ELSE 'counted_terms'
    END, parts)
),

new_gains AS (
    {{ new.gains("query_table(heard)", "artist_boost", "true") | indent }}
),

new_wanted AS (SELECT DISTINCT song_key, artist_group AS artist_key FROM query_table(songs) WHERE song_key < 0),

boosted_terms AS (
    FROM measured_terms
    UNION ALL (
        {{ boosted("query_table(heard)", "artist_boost", "true") | indent(8) }}
    )
    UNION ALL
    {{ new.terms("new_gains", "new_wanted") | indent }}
),

song_terms AS (
    FROM query_table(CASE WHEN artist_boost > 0 THEN 'boosted_terms' ELSE 'measured_terms' END)
    SEMI JOIN query_table(songs) USING (asker, song_key)
)

{{ shares("song_terms", "query_table(heard)") }};
