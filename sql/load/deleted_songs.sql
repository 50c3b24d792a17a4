{% set field = {} %}
{% for own in state.own_columns if own.name | lower in ("library", "missing") %}
{% set _ = field.update({own.name | lower: own.field}) %}
{% endfor %}
{% if field | length == 2 %}
-- A music server's database lists all its songs. Stages a mark for each that it listed before and
-- does not now, unless another source has given the song its location since.
INSERT INTO staged_tracks (song_id, source_number, from_listens, is_missing, {{ field.missing }})
WITH libraries AS (
    SELECT {{ field.library }} AS library, min(source_number) AS source_number
    FROM staged_tracks
    WHERE from_library
    GROUP BY ALL
),

located AS (
    SELECT song_id, arg_max_null({{ field.library }}, precedence) AS library
    FROM {{ store }}.details
    WHERE precedence > 0 AND (location IS NOT NULL OR {{ field.library }} IS NOT NULL)
    GROUP BY song_id
)

SELECT song_id, source_number, false, true, '1'
FROM located
JOIN libraries USING (library)
ANTI JOIN (FROM staged_tracks WHERE from_library OR (location IS NOT NULL AND NOT from_listens)) USING (song_id)
ANTI JOIN (FROM {{ store }}.details WHERE is_current AND is_missing) USING (song_id);
{% endif %}
