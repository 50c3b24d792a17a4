-- One row per listed song that has metadata: whether it is missing, and then the fields of a Track.
SELECT
    song_id IN (SELECT song_id FROM {store}.media WHERE is_missing),
    song_id, location, title, artist, release, musicbrainz_id, NULL AS why, duration
FROM song_metadata
WHERE song_id IN ({ids})
