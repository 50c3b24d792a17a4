-- The length of the most popular song's deep list, or 0 if no song has one.
SELECT coalesce(max(rank), 0)
FROM {{ store }}.neighbours
WHERE song_key = (SELECT min(song_key) FROM {{ store }}.cutoffs)
