-- One row: someone who is not in the data.
askers AS MATERIALIZED (SELECT {{ store }}.unplanned(0) AS user_key, NULL::VARCHAR AS user_id),

-- One row per song that they named. Naming a song twice does not make it count twice.
asker_plays AS (
    SELECT user_key, song_key, max(play_count) AS play_count
    FROM {{ store }}.find_songs({{ seeds }}, false)
    LEFT JOIN (
        SELECT
            unnest({{ store }}.as_list({{ seeds }})) AS name,
            greatest(unnest({{ seed_counts }}::BIGINT[]), 1) AS play_count
    ) USING (name)
    CROSS JOIN askers
    GROUP BY user_key, song_key
),
