{% from "api/answers.sql" import one_user with context %}
{% from "method/askers.sql" import known_user with context %}
{% from "method/chain.sql" import chain with context %}
{% from "scoring/parameters.sql" import arguments_for %}
-- The answer to a question with no options. Having no choices to make, it starts much faster than
-- user_recommendations. On a small store it is the method as `--show-sql` prints it.
CREATE OR REPLACE MACRO {{ store }}.plain_recommendations(user, n) AS TABLE
{% if is_small %}
WITH {{ known_user("user") }},

{{ chain("played", "songrec_id", "n") }}
CROSS JOIN asked;
{% else %}
WITH {{ one_user("user") }},

answer AS (
    SELECT user_id, rank, song_id, title, artist, score
    FROM {{ store }}.recommendations(
        'askers', 'played', {{ store }}.path('one', NULL, {{ arguments_for(jaccard) }}),
        n::BIGINT, false, {{ "NULL, " * groups.filters | length }}{{ arguments_for(jaccard) }}
    )
    JOIN askers USING (asker)
)

-- This lets the macro be saved before the ones that it calls.
FROM query_table(CASE WHEN n > 0 THEN 'answer' END);
{% endif %}
