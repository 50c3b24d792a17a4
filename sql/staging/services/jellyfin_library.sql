-- Jellyfin's library, in SQLite: one row per audio file, under the id that playback reporting gives it.
-- It is in jellyfin.db since 10.11, and in library.db before.
SELECT
{% if "BaseItems" in tables %}
    lower(replace(Id, '-', '')) AS song_id,
    (
        SELECT ProviderValue
        FROM BaseItemProviders
        WHERE ItemId = item.Id AND ProviderId = 'MusicBrainzRecording'
    ) AS musicbrainz_id,
{% else %}
    -- .NET stores the first three parts of a GUID with their bytes reversed.
    lower({% for byte in (4, 3, 2, 1, 6, 5, 8, 7) %}hex(substr(guid, {{ byte }}, 1)) || {% endfor %}hex(substr(guid, 9))) AS song_id,
    substr(ProviderIds, nullif(instr(ProviderIds, 'MusicBrainzRecording='), 0) + 21, 36) AS musicbrainz_id,
{% endif %}
    Name AS title,
    replace(coalesce(nullif(Artists, ''), AlbumArtists), '|', '; ') AS artist,
    Album AS "release",
    ProductionYear AS year,
    Path AS location,
    RunTimeTicks / 1e4 AS duration_ms,
    Genres AS genre,
    AlbumArtists AS album_artist,
    0 AS missing,
    'Jellyfin' AS library
FROM {{ "BaseItems" if "BaseItems" in tables else "TypedBaseItems" }} AS item
WHERE Type = 'MediaBrowser.Controller.Entities.Audio.Audio'
