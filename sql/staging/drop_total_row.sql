-- Drops the last row of one source if it is a spreadsheet's total. One row: how many were dropped.
-- It has no title and no words. Where no row has words, one of its sums must be right.
{% set words = "regexp_matches(concat(%s), '\\pL')" % (["title", "artist", "release", "location", "musicbrainz_id"] + own) | join(", ") %}
{# With thousands separators, the digits alone add up. #}
{% macro digits(cell) %}try_cast(regexp_replace({{ cell }}::VARCHAR, '\D', '', 'g') AS BIGINT){% endmacro %}
DELETE FROM temp.staged_tracks AS last
WHERE rowid = {{ row }} AND title IS NULL AND NOT {{ words }} AND (
    SELECT
        bool_or({{ words }})
{% for field in ["duration"] + own %}
        OR abs(sum(try_cast({{ field }} AS DOUBLE)) - try_cast(last.{{ field }} AS DOUBLE)) < 0.01
        OR sum({{ digits(field) }}) = {{ digits("last." ~ field) }}
{% endfor %}
    FROM temp.staged_tracks
    WHERE NOT from_listens AND source_number = {{ number }} AND rowid < {{ row }}
)
