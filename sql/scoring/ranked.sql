-- One row per asker and song on their list: by rounded sum, then listeners, then song id.
rounded AS NOT MATERIALIZED (
    SELECT * REPLACE ({{ store }}.rounded(total, {{ is_plain }}) AS total)
    FROM ({{ rankable }})
),

capped AS (
    FROM rounded
    QUALIFY max_per_artist >= row_number() OVER (
        PARTITION BY user_key, artist_group ORDER BY total DESC, popularity_rank
    )
),

ranked AS (
    SELECT *, row_number() OVER (PARTITION BY user_key ORDER BY total DESC, popularity_rank) AS rank
    FROM query_table(CASE WHEN max_per_artist IS NULL THEN 'rounded' ELSE 'capped' END)
    QUALIFY rank <= n
),
