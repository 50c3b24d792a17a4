-- One row, if any song has more than its id to be found by.
SELECT true FROM songs WHERE title IS NOT NULL
UNION ALL
SELECT true FROM {store}.media WHERE coalesce(location, musicbrainz_id) IS NOT NULL
LIMIT 1
