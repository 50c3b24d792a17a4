-- Navidrome, in SQLite: one row per file of the library. Older versions lack some columns.
SELECT
    id AS song_id,
    title,
    artist,
{% for column in ("year", "duration", "path", "mbz_recording_id") %}
    {{ column if column in tables["media_file"] else "NULL" }} AS {{ column }},
{% endfor %}
{% for column in ("genre", "album_artist") if column in tables["media_file"] %}
    {{ column }},
{% endfor %}
    {{ "missing" if "missing" in tables["media_file"] else "0" }} AS missing,
    'Navidrome' AS library,
    album AS "release"
FROM media_file
