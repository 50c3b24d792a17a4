-- One row per song: a similarity that its best neighbours reach. One more than the depth, since a
-- song is its own neighbour. The margin keeps ties.
floors AS (
    SELECT
        song_key,
        coalesce(max(similarity, {{ depth + 1 }})[{{ depth + 1 }}], 0) * (1 - 1e-4) AS floor
    FROM {{ rows }}
    GROUP BY song_key
)