-- Jellyfin's playback reporting, in SQLite: one row per play of a song.
-- DateCreated is the server's local time, and does not say which that is.
SELECT
    UserId AS user_id,
    ItemId AS song_id,
    DateCreated AS played_at,
    PlayDuration AS seconds_played
FROM PlaybackActivity
WHERE ItemType = 'Audio'
