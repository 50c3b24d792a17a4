{% from "method/next/3_followers.sql" import counted with context %}
{% from "scoring/parameters.sql" import NEXT_BY_NAME, NEXT_MODEL %}
{% set built = state.followers %}
-- One row per one of the `songs` and follower. The index has them, if it is current and of this model.
CREATE OR REPLACE MACRO {{ store }}.followers_of(songs, {{ NEXT_MODEL }}, indexed) AS TABLE
WITH {{ counted("query_table(songs)", NEXT_BY_NAME) }},

stored_followers AS (
    SELECT song_key AS heard_key, other_key AS song_key, strength
    FROM {{ store }}.followers AS stored SEMI JOIN query_table(songs) USING (song_key)
)

SELECT heard_key, song_key, strength
FROM query_table(CASE
    WHEN indexed THEN 'stored_followers'
{% if built and built.revision == state.revision %}
    WHEN true{% for name in groups.follower %} AND {{ name }} = {{ built.model[name] | literal }}{% endfor +%}
        THEN 'stored_followers'
{% endif %}
    ELSE 'followers'
END);
