-- Jellyfin's playback reporting, in SQLite: one row per song played, under its latest name.
-- ItemName is "album artists - title (album)", with "Not Known" for a missing artist or album.
WITH RECURSIVE latest AS (
    SELECT ItemId AS song_id, ItemName AS name, instr(ItemName, ' - ') AS dash, max(DateCreated)
    FROM PlaybackActivity
    WHERE ItemType = 'Audio'
    GROUP BY ItemId
),

-- Titles and albums have brackets of their own, so walk back to the one that the last closes.
walk (song_id, artist, rest, place, depth) AS (
    SELECT song_id, artist, rest, length(rest), rest LIKE '%)'
    FROM (
        SELECT
            song_id,
            CASE WHEN dash THEN substr(name, 1, dash - 1) END AS artist,
            CASE WHEN dash THEN substr(name, dash + 3) ELSE name END AS rest
        FROM latest
    )
    UNION ALL
    SELECT
        song_id, artist, rest, place - 1,
        depth + CASE substr(rest, place - 1, 1) WHEN ')' THEN 1 WHEN '(' THEN -1 ELSE 0 END
    FROM walk
    WHERE depth > 0 AND place > 1
),

split AS (
    SELECT song_id, artist, rest, place, place > 1 AND rest LIKE '%)' AS has_album
    FROM walk
    WHERE depth = 0 OR place = 1
)

SELECT
    song_id,
    CASE WHEN has_album THEN rtrim(substr(rest, 1, place - 1)) ELSE rest END AS title,
    nullif(artist, 'Not Known') AS artist,
    CASE
        WHEN has_album THEN nullif(substr(rest, place + 1, length(rest) - place - 1), 'Not Known')
    END AS "release",
    nullif(artist, 'Not Known') AS album_artist
FROM split
