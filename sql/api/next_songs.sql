{% import "api/arguments.sql" as option %}
{% import "api/next_model.sql" as model with context %}
{% import "api/next_seeds.sql" as seeds with context %}
{% from "method/next/1_sessions.sql" import latest_session, steps %}
{% set options = groups.filters + groups.next_model + ["indexed"] %}
-- The n best songs to play after these, which are in the order played, or after a user's latest
-- session: one row per song, best first. `by_id` says that the songs are ids, which saves time.
-- `by_artist` is as in recommend_from.
CREATE OR REPLACE MACRO next_songs(
    seed_songs := NULL, {{ option.parameters(["n", "why"]) }}, user := NULL, by_id := NULL,
    {{ option.parameters(options) }}, by_artist := NULL
) AS TABLE
WITH {{ seeds.ASKED }},

own_plays AS (FROM {{ store }}.timeline JOIN asked USING (user_key)),

own_steps AS (
    {{ steps("own_plays", model.value("session_gap")) | indent }}
),

session_plays AS (
    {{ latest_session("own_steps") | indent }}
),

{{ seeds.played("session_plays") }},

plain_answer AS (FROM {{ store }}.plain_next('played', n)),
answer AS (FROM {{ store }}.next_with_options('played', n, why, {{ options | join(", ") }}, {{ seeds.HAS_PARTS }}))

SELECT (SELECT songrec_user FROM wanted) AS user_id, *
FROM query_table(CASE
    {{ seeds.CHECKS }}
{% if state.has_followers(state.next_model_for({})) %}
    WHEN {{ option.only_length(["why"] + options, declared.n.high) | indent(8) }}
        AND by_artist IS NULL THEN 'plain_answer'
{% endif %}
    ELSE 'answer'
END) AS songs
ORDER BY songs.rank;
