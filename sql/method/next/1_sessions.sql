{% from "method/recency.sql" import HAS_TRUE_TIME %}

{# A play has a place in an order if it came with an exact time or a session. #}
{% set IS_ORDERED = "(is_exact AND %s OR session_id IS NOT NULL)" % HAS_TRUE_TIME %}

{# `timeline` has the columns of the table of that name. #}
{% macro steps(timeline, session_gap) -%}
-- 1. One row per play: its session, and its step among the user's plays. Both count up from 1.
-- A session is the input's own, or else it ends with a long silence.
SELECT
    user_key, song_key, played_at, session_id, step,
    count(*) FILTER (is_first) OVER (PARTITION BY user_key ORDER BY step) AS session
FROM (
    SELECT
        user_key, song_key, played_at, session_id,
        row_number() OVER in_order AS step,
        CASE
            WHEN session_id IS NOT NULL THEN session_id IS DISTINCT FROM lag(session_id) OVER in_order
            ELSE coalesce(epoch(played_at - lag(played_at) OVER in_order) > 60 * {{ session_gap }}, true)
        END AS is_first
    FROM {{ timeline }}
    WHERE {{ IS_ORDERED }}
    WINDOW in_order AS (
        PARTITION BY user_key ORDER BY session_id NULLS FIRST, "position", played_at, arrival, song_key
    )
)
{%- endmacro %}

{# Sessions without times go by their ids, as numbers if they are. #}
{% set LATEST_FIRST = "max(played_at) FILTER (%s) DESC NULLS LAST, " % HAS_TRUE_TIME
    ~ "try_cast(max(session_id) AS DOUBLE) DESC NULLS LAST, max(session_id) DESC" %}

{% macro latest_sessions(steps) -%}
-- One row per play of each user's latest session.
FROM {{ steps }}
SEMI JOIN (
    SELECT user_key, session FROM {{ steps }} GROUP BY user_key, session
    QUALIFY row_number() OVER (PARTITION BY user_key ORDER BY {{ LATEST_FIRST }}) = 1
) USING (user_key, session)
{%- endmacro %}
