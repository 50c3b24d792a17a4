{% from "method/2_intersections.sql" import intersections with context %}
{% from "method/3_similarity.sql" import terms with context %}
{% from "scoring/parameters.sql" import BY_NAME, MODEL %}
-- The method itself, with no shortcut. A song that several askers have heard is counted once.
CREATE OR REPLACE MACRO {{ store }}.method_terms(heard, {{ MODEL }}) AS TABLE
WITH distinct_songs AS (
    -- Put this way, the planner sees that these are few, and hashes them, not the histories.
    SELECT unnest(list(DISTINCT {song_key: song_key, listeners: listeners}), recursive := true)
    FROM query_table(heard)
),

intersections AS (
    {{ intersections("distinct_songs", BY_NAME) | indent }}
)

{{ terms("intersections", "query_table(heard)", BY_NAME) }};
