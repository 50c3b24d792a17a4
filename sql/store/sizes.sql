-- One row: the sizes that the saved SQL is written for.
SELECT
    (SELECT count(*) FROM {{ store }}.users) AS users,
    count(*) AS songs,
    coalesce(sum(listeners), 0) AS listens,
    coalesce(max(listeners), 0) AS most_listeners,
    coalesce(max(song_key), -1) + 1 AS song_keys
FROM {{ store }}.song_counts
