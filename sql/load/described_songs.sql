-- One row: how many songs the staged metadata describes, and how many of those have a listener.
SELECT
    count(*),
    count(*) FILTER (song_id IN (SELECT song_id FROM {{ store }}.catalogue UNION ALL SELECT song_id FROM gathered_songs))
FROM (SELECT DISTINCT song_id FROM staged_tracks WHERE NOT from_listens)
