{% from "method/next/1_sessions.sql" import steps %}
{% from "method/next/2_chances.sql" import REPEATS %}
-- One row per ordered play of a range of users, in any order.
SELECT user_key, step, session, song_key, {{ REPEATS }}
FROM (
    {{ steps("(FROM %s.timeline WHERE user_key BETWEEN %d AND %d)" % (store, first, last), model.session_gap | literal) | indent }}
)
