-- Of one part of the gathered rows, those that the store does not have. A running total becomes
-- what it adds to the store's count, which may be less than nothing.
CREATE OR REPLACE TEMP TABLE new_plays AS
WITH plays AS NOT MATERIALIZED (
    SELECT
        user_id, song_key, played_at, session_id, position, play_count,
        is_date_only IS FALSE AS is_exact,
        {{ "true" if totals else "played_at IS NULL AND source_number IN (SELECT unnest(%s::INTEGER[]))" % totalling | literal if totalling else "false" }} AS is_total
{% if bucket %}
    FROM read_parquet({{ (bucket | exact_path ~ "/*") | literal }}, hive_partitioning = false)
{% else %}
    FROM gathered_rows
{% endif %}
    JOIN (SELECT song_hash, song_key FROM incoming_songs) USING (song_hash)
),

known_users AS MATERIALIZED (
    FROM {{ store }}.users {{ "WHERE false" if is_first else "SEMI JOIN plays USING (user_id)" }}
),

known_plays AS (
    SELECT user_id, song_key, played_at, sum(play_count) AS known_count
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
        user_id, song_key, played_at, min(session_id) AS session_id, min(position) AS position,
        max(play_count) AS given_count
    FROM plays
    WHERE is_exact AND NOT is_total
    GROUP BY ALL
)

SELECT
    timed.* EXCLUDE (given_count), true AS is_exact,
    (given_count - coalesce(known_count, 0))::BIGINT AS play_count
FROM timed
LEFT JOIN known_plays USING (user_id, song_key, played_at)
WHERE given_count > coalesce(known_count, 0)
UNION ALL BY NAME
SELECT * EXCLUDE (is_total) FROM plays WHERE NOT (is_exact OR is_total)
{% if totals or totalling %}
UNION ALL BY NAME
SELECT user_id, song_key, false AS is_exact, change::BIGINT AS play_count
FROM (
    SELECT user_id, song_key, sum(play_count) AS change, bool_or(is_given) AS is_given
    FROM (
        SELECT user_id, song_key, play_count, true AS is_given FROM plays WHERE is_total
        UNION ALL
        SELECT user_id, unnest(song_keys), -unnest(play_counts), false
        FROM {{ store }}.histories
        JOIN known_users USING (user_key)
{% if not totals %}
        -- A database's totals are what its timed plays do not account for.
        UNION ALL
        SELECT user_id, song_key, known_count, false FROM known_plays
{% endif %}
    )
    GROUP BY user_id, song_key
)
WHERE is_given AND change {{ "<>" if totals else ">" }} 0
{% endif %};

CREATE OR REPLACE TEMP TABLE gathered AS SELECT DISTINCT user_id FROM new_plays;

SELECT count(*) FROM new_plays;
