{% from "method/next/1_sessions.sql" import LATEST_FIRST %}
-- Hides the latest sessions of `steps`. One row per hidden session.
CREATE TEMP TABLE {{ stage }}_sessions AS
SELECT user_key, user_id, session
FROM {{ steps }} JOIN all_histories USING (user_key)
GROUP BY user_key, user_id, session
QUALIFY row_number() OVER (ORDER BY {{ LATEST_FIRST }}, user_id, session DESC)
    <= ceil(count(*) OVER () * {{ protocol.hidden_share }} - 1e-9);

CREATE TEMP VIEW {{ stage }}_hidden_steps AS
SELECT user_id, song_id, session, step
FROM {{ steps }} JOIN {{ stage }}_sessions USING (user_key, session) JOIN all_songs USING (song_key);

CREATE TEMP VIEW {{ stage }}_steps AS FROM {{ steps }} ANTI JOIN {{ stage }}_sessions USING (user_key, session);
