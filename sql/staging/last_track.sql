-- One row, unless the source has none: the last track that was staged from it.
SELECT rowid, song_id
FROM temp.staged_tracks
WHERE NOT from_listens AND source_number = {{ number }}
ORDER BY rowid DESC
LIMIT 1
