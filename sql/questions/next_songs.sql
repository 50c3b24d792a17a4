{% from "method/4_mean.sql" import TOTAL_WEIGHT with context %}
{% from "method/choose.sql" import depending_on %}
{% from "method/filters.sql" import candidates, hidden with context %}
{% from "method/next/1_sessions.sql" import latest_sessions, steps %}
{% from "method/next/4_seeds.sql" import weighed with context %}
{% from "method/reasons.sql" import explained with context %}
-- The best songs to play after some songs, or after a user's latest session: one row per song.
WITH
seed_steps AS MATERIALIZED (
{% call(is_for_user) depending_on(is_for_user) %}
{% if is_for_user %}
    WITH
    {% filter indent %}{% include "method/users.sql" %}{% endfilter %},

    own_steps AS (
        {{ steps("%s.timeline JOIN askers USING (user_key)" % store, next_model.session_gap | literal) | indent(8) }}
    )

    SELECT
        unnest(coalesce(list({song_key: song_key, step: step}), error(
            'No order: this user has no play with an exact time or a session. Use recommend.'
        )), recursive := true),
        NULL::VARCHAR AS through_artist, 1 AS part
    FROM (
        {{ latest_sessions("own_steps") | indent(8) }}
    )
{% else %}
    {{ seeds | indent }}
{% endif %}
{% endcall %}
),

seeds AS MATERIALIZED (
    {{ weighed("seed_steps", next_model) | indent }}
),

{% include "method/seeds.sql" %},

candidates AS (
    {{ candidates() | indent }}
),

hidden AS (
    {{ hidden("played") | indent }}
),

{% include "method/next/5_list.sql" %}{{ "," if why }}

{% if why %}
listed_terms AS (
    FROM follower_terms SEMI JOIN followed USING (song_key)
    UNION ALL
    FROM jaccard_terms ANTI JOIN followed USING (song_key)
),

explained AS (
    {{ explained("best", "listed_terms") | indent }}
)

{% endif %}
SELECT
    {{ user | literal }}::VARCHAR AS user_id, rank, song_id, title, artist, total / {{ TOTAL_WEIGHT }} AS score, source,
{% if why %}
    why_text AS "why",
{% endif %}
{% if label %}
    {{ label | literal }} AS model,
{% endif %}
{% if why %}
    reasons,
{% endif %}
FROM {{ store }}.catalogue JOIN {{ "explained" if why else "best" }} AS listed USING (song_key)
ORDER BY listed.rank
