{% from "method/next/1_sessions.sql" import LATEST_FIRST %}
-- Hides the latest sessions of `steps`. One row per hidden session.
CREATE TEMP TABLE {{ stage }}_sessions AS
SELECT user_key, session
FROM {{ steps }}
GROUP BY user_key, session
QUALIFY row_number() OVER (ORDER BY {{ LATEST_FIRST }}, any_value(user_id), session DESC)
    <= ceil(count(*) OVER () * {{ protocol.hidden_share }} - 1e-9);

CREATE TEMP VIEW {{ stage }}_hidden_steps AS FROM {{ steps }} SEMI JOIN {{ stage }}_sessions USING (user_key, session);
CREATE TEMP VIEW {{ stage }}_steps AS FROM {{ steps }} ANTI JOIN {{ stage }}_sessions USING (user_key, session);
