{% from "method/next/1_sessions.sql" import latest_sessions, steps %}
-- One row per play in the latest sessions of a range of users, in order.
WITH steps AS (
    {{ steps("(FROM %s.timeline WHERE user_key BETWEEN %d AND %d)" % (store, first, last), model.session_gap | literal) | indent }}
)

SELECT user_key, song_key
FROM (
    {{ latest_sessions("steps") | indent }}
)
ORDER BY user_key, step
