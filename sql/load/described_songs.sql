{% from "store/catalogue.sql" import HEARD_IDS with context %}
-- One row: how many songs the staged metadata describes, and how many of those have a listener.
SELECT
    count(*),
    count(*) FILTER (song_id IN ({{ HEARD_IDS }} UNION ALL SELECT song_id FROM gathered_songs))
FROM (SELECT DISTINCT song_id FROM staged_tracks WHERE NOT from_listens)
