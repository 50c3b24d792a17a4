-- One row: the number of staged tracks dropped because they name no song.
DELETE FROM temp.staged_tracks
WHERE song_id IS NULL
