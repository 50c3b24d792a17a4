{% from "load/entries.sql" import gathered_part, song_hash %}
-- Of one part of the gathered rows, those that the store does not have. A running total becomes
-- what it adds to the store's count, which may be less than nothing.
CREATE OR REPLACE TEMP TABLE new_plays AS
WITH plays AS NOT MATERIALIZED (
    SELECT
        user_key, song_key, played_at, session_id, position, arrival, play_count,
        is_date_only IS FALSE AS is_exact,
        {{ "true" if totals else "played_at IS NULL AND source_number IN (SELECT unnest(%s::INTEGER[]))" % totalling | literal if totalling else "false" }} AS is_total
    FROM {{ gathered_part(bucket) }}
    JOIN (SELECT user_id, user_key FROM incoming_users) USING (user_id)
    JOIN (SELECT song_hash, song_key FROM incoming_songs) ON song_hash = {{ song_hash(packing) }}
),

known_users AS (SELECT user_key FROM incoming_users WHERE NOT is_new),

known_plays AS (
    SELECT user_key, song_key, played_at, sum(play_count) AS known_count
    FROM {{ store }}.timeline
    JOIN known_users USING (user_key)
    WHERE {{ "false" if is_first else "is_exact" }}
{% if not (is_first or totalling) %}
        AND played_at >= (SELECT min(played_at) FROM plays)
{% endif %}
    GROUP BY ALL
),

timed AS (
    SELECT
        user_key, song_key, played_at, min(session_id) AS session_id, min(position) AS position,
        min(arrival) AS arrival, max(play_count) AS given_count
    FROM plays
    WHERE is_exact AND NOT is_total
    GROUP BY ALL
)

SELECT
    timed.* EXCLUDE (given_count), true AS is_exact,
    (given_count - coalesce(known_count, 0))::BIGINT AS play_count
FROM timed
LEFT JOIN known_plays USING (user_key, song_key, played_at)
WHERE given_count > coalesce(known_count, 0)
{% if untimed_rows.values() | sum %}
UNION ALL BY NAME
SELECT * EXCLUDE (is_total) FROM plays WHERE NOT (is_exact OR is_total)
{% endif %}
{% if totals or totalling %}
UNION ALL BY NAME
SELECT user_key, song_key, false AS is_exact, change::BIGINT AS play_count
FROM (
    SELECT user_key, song_key, sum(play_count) AS change, bool_or(is_given) AS is_given
    FROM (
        SELECT user_key, song_key, play_count, true AS is_given FROM plays WHERE is_total
        UNION ALL
        SELECT user_key, unnest(song_keys), -unnest(play_counts), false
        FROM {{ store }}.histories
        JOIN known_users USING (user_key)
{% if not totals %}
        -- A database's totals are what its timed plays do not account for.
        UNION ALL
        SELECT user_key, song_key, known_count, false FROM known_plays
{% endif %}
    )
    GROUP BY user_key, song_key
)
WHERE is_given AND change {{ "<>" if totals else ">" }} 0
{% endif %};

-- A user with nothing new is left as they are.
DELETE FROM incoming_users WHERE NOT is_new AND user_key NOT IN (SELECT user_key FROM new_plays);

SELECT count(*) FROM new_plays;
