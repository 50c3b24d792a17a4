{% from "method/next/1_sessions.sql" import IS_ORDERED %}
-- One row: the facts of the data on which the text of a question depends.
SELECT
    (SELECT count(*) FROM {{ store }}.users) AS users,
    count(*) FILTER (listeners > 0) AS songs,
    coalesce(sum(listeners), 0) AS listens,
    coalesce(max(listeners), 0) AS most_listeners,
    coalesce(max(song_key), -1) + 1 AS song_keys,
    coalesce(max(song_key) FILTER (listeners > 0), -1) + 1 AS heard_keys,
    EXISTS (FROM {{ store }}.timeline WHERE played_at IS NOT NULL) AS has_times,
    EXISTS (FROM {{ store }}.timeline WHERE {{ IS_ORDERED }}) AS has_order,
    -- Up to here, to count every pair is quicker than to plan the shortcut. The last two numbers
    -- are about how many pairs that is for a typical user, and at least for the longest history.
    (
        SELECT coalesce(sum(songs) <= {{ most_listens }}
            AND (SELECT sum(listeners::DOUBLE * listeners) FROM {{ store }}.song_counts) / count(*) * sum(songs::DOUBLE * songs) / sum(songs) <= 1e6
            AND max(songs) ** 2 <= 4e6, false)
        FROM (
            SELECT len(song_keys) AS songs
            FROM {{ store }}.histories, (SELECT sum(listeners) AS total FROM {{ store }}.song_counts HAVING total <= {{ most_listens }})
        )
    ) AS is_small
FROM {{ store }}.song_counts
