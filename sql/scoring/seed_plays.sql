-- One row: someone who is not in the data.
askers AS (SELECT -1 AS user_key, NULL::VARCHAR AS user_id),

-- One row per song that they named. Naming a song twice does not make it count twice.
asker_plays AS (
    SELECT -1 AS user_key, song_key, max(play_count) AS play_count
    FROM {{ store }}.find_songs({{ seeds }}, false)
    LEFT JOIN (
        SELECT
            unnest({{ store }}.as_list({{ seeds }})) AS name,
            greatest(unnest({{ seed_counts }}::BIGINT[]), 1) AS play_count
    ) USING (name)
    GROUP BY song_key
),
