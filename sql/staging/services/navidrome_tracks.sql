-- Navidrome, in SQLite: one row per file of the library. Older versions lack some columns.
{% set has_libraries = "library_id" in tables["media_file"] and "library" in tables %}
SELECT
    id AS song_id,
    title,
    artist,
{% for column in ("year", "duration", "mbz_recording_id") %}
    {{ column if column in tables["media_file"] else "NULL" }} AS {{ column }},
{% endfor %}
{% if has_libraries and "path" in tables["media_file"] %}
    -- The first library's paths stay relative, for --path-prefix.
    coalesce((
        SELECT rtrim(root.path, '/') || '/' FROM library AS root
        WHERE root.id = library_id AND root.id > (SELECT min(id) FROM library)
            AND media_file.path NOT LIKE rtrim(root.path, '/') || '/%'
    ), '') || path AS path,
    (SELECT name FROM library WHERE library.id = library_id) AS library_name,
{% else %}
    {{ "path" if "path" in tables["media_file"] else "NULL" }} AS path,
{% endif %}
{% if "tags" in tables["media_file"] and "genre" in tables["media_file"] %}
    coalesce((
        SELECT group_concat(json_extract(value, '$.value'), '; ')
        FROM json_each(CASE WHEN json_valid(tags) THEN tags END, '$.genre')
    ), genre) AS genre,
{% elif "genre" in tables["media_file"] %}
    genre,
{% endif %}
{% if "album_artist" in tables["media_file"] %}
    album_artist,
{% endif %}
    {{ "missing" if "missing" in tables["media_file"] else "0" }} AS missing,
    'Navidrome' AS library,
    album AS "release"
FROM media_file
