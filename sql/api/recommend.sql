{% import "api/arguments.sql" as option %}
{% set options = ["why", "fallback"] + groups.filters + groups.scoring + groups.recency %}
-- The n best unheard songs for a user: one row per song, best first. A macro is copied whole for
-- each call, so the long way stands apart.
CREATE OR REPLACE MACRO recommend(user, {{ option.parameters(["n"] + options) }}) AS TABLE
WITH plain_answer AS (FROM {{ store }}.plain_recommendations(user, n)),
indexed_answer AS (FROM {{ store }}.plain_indexed(user, n)),
filtered_answer AS (FROM {{ store }}.plain_filtered(user, n, {{ groups.filters | join(", ") }})),
answer AS (FROM {{ store }}.user_recommendations(user, n, {{ options | join(", ") }}))

FROM query_table(CASE
    WHEN {{ option.only_length(options | reject("eq", "indexed"), declared.n.high) | indent(8) }}
        THEN CASE
            WHEN {{ not state.default_model }} AND indexed IS NULL THEN 'plain_answer'
            WHEN {{ state.index is not none and state.index.model == state.model_for({}) }}
                AND indexed::VARCHAR = 'true' THEN 'indexed_answer'
            ELSE 'answer'
        END
{% if is_small and not state.default_model %}
    WHEN {{ option.only_length(options | reject("in", groups.filters), declared.n.high) | indent(8) }}
        THEN 'filtered_answer'
{% endif %}
    ELSE 'answer'
END) AS songs
ORDER BY songs.rank;
