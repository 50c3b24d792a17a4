-- One row per asker and heard song, with its weight in the mean.
heard AS MATERIALIZED (
    SELECT
        user_key,
        song_key,
        listeners,
        {{ store }}.heard_weight(play_count, {{ option.weighting }}) AS weight
    FROM {{ store }}.song_counts
    JOIN asker_plays USING (song_key)
),

heard_totals AS (SELECT user_key, sum(weight) AS total_weight FROM heard GROUP BY user_key),
