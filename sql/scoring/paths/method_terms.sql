{% from "method/2_intersections.sql" import intersections with context %}
{% from "method/3_similarity.sql" import similarities with context %}
{% from "method/4_mean.sql" import terms %}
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
),

similarities AS (
    {{ similarities("intersections", BY_NAME) | indent }}
)

{{ terms("similarities", "query_table(heard)") }};
