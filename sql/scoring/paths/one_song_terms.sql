{% from "method/3_similarity.sql" import listener_weight, overlap, similarities with context %}
{% from "method/4_mean.sql" import terms %}
{% from "scoring/parameters.sql" import BY_NAME, MODEL %}
-- What method_terms gives for one heard song, counted in an array.
CREATE OR REPLACE MACRO {{ store }}.one_song_terms(heard, {{ MODEL }}) AS TABLE
WITH counted AS (
    -- The remainder changes no key. It shows the planner that the keys fit in an array.
    SELECT
        song_key::UINTEGER % {{ state.sizes.key_limit }} AS counted_key,
        count(*) AS shared_listeners, {{ overlap(BY_NAME) }} AS overlap
    FROM (
        SELECT unnest(song_keys) AS song_key, {{ listener_weight("alpha") }} AS listener_weight
        FROM {{ store }}.histories
        JOIN ({{ store }}.listens JOIN query_table(heard) AS song USING (song_key)) USING (user_key)
    )
    GROUP BY counted_key
),

intersections AS (
    SELECT
        (SELECT song_key FROM query_table(heard)) AS heard_key,
        (SELECT listeners FROM query_table(heard)) AS heard_listeners,
        counted_key::INTEGER AS song_key, shared_listeners, overlap
    FROM counted
),

similarities AS (
    {{ similarities("intersections", BY_NAME) | indent }}
)

{{ terms("similarities", "query_table(heard)") }};
