{% set field = {} %}
{% for own in state.own_columns if own.name | lower in ("library", "missing") %}
{% set _ = field.update({own.name | lower: own.field}) %}
{% endfor %}
{% if field | length == 2 %}
-- One row per song with a location: the library that gave it, or NULL for any other source.
CREATE OR REPLACE TEMP TABLE located AS
SELECT song_id, arg_max_null({{ field.library }}, precedence) AS library
FROM {{ store }}.details
WHERE precedence > 0 AND (location IS NOT NULL OR {{ field.library }} IS NOT NULL)
GROUP BY song_id;

-- A database does not say which server it is, so it is known by its songs. Another server of the
-- same kind gets the next number.
CREATE OR REPLACE TEMP TABLE libraries AS
WITH recognised AS (
    SELECT source_number, kind, mode(library ORDER BY library) AS known_as
    FROM (SELECT song_id, source_number, {{ field.library }} AS kind FROM staged_tracks WHERE from_library) AS staged
    LEFT JOIN located ON located.song_id = staged.song_id AND starts_with(library, kind)
    GROUP BY source_number, kind
)

SELECT source_number, coalesce(known_as, concat_ws(' ', kind, nullif(
    (
        SELECT coalesce(max(coalesce(try_cast(library[length(kind) + 1:] AS INTEGER), 1)), 0)
        FROM located WHERE starts_with(library, kind)
    ) + row_number() OVER (PARTITION BY kind, known_as ORDER BY source_number),
    1
))) AS library
FROM recognised;

UPDATE staged_tracks SET {{ field.library }} = library
FROM libraries
WHERE from_library AND staged_tracks.source_number = libraries.source_number;

-- A library lists all its songs. Those that it listed before and does not now are missing, unless
-- another source has given them a location since.
INSERT INTO staged_tracks (song_id, source_number, from_listens, is_missing, {{ field.missing }})
SELECT song_id, min(source_number), false, true, '1'
FROM located
JOIN libraries USING (library)
ANTI JOIN (FROM staged_tracks WHERE from_library OR (location IS NOT NULL AND NOT from_listens)) USING (song_id)
ANTI JOIN (FROM {{ store }}.details WHERE is_current AND is_missing) USING (song_id)
GROUP BY song_id;

DROP TABLE temp.located;
DROP TABLE temp.libraries;
{% endif %}
