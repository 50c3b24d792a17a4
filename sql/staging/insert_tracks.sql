-- Adds one row per row of a metadata input, or per distinct description in a listens input.
{% from "staging/values.sql" import is_filled %}
{% macro text(column) -%}
    CASE
{% if bare_quotes %}
        -- Quotes are text in this file, but "a ""b"" c" is how CSV writers spell a "b" c.
        WHEN starts_with({{ column }}, '"') AND regexp_full_match({{ column }}, '"([^"]*"")+[^"]*"')
            THEN replace({{ column }}[2:-2], '""', '"')
{% endif %}
        WHEN {{ is_filled(column) }} THEN {{ column }}
    END
{%- endmacro %}
INSERT INTO temp.staged_tracks
WITH described AS (
    SELECT {{ "DISTINCT" if from_listens }}
        song_id, track_id, title, artist, release, year
    FROM (
{{ scan }}
    )
    WHERE {{ "is_listen" if from_listens else "NOT is_filler" }}
),

tracks AS (
    SELECT
        CASE WHEN {{ is_filled("song_id") }} THEN song_id END AS song_id,
        nullif(track_id, '') AS track_id,
        {{ text("title") }} AS title,
        {{ text("artist") }} AS artist,
        {{ text("release") }} AS release,
        -- Also from 1999.0 and from a date that starts with its year.
        coalesce(
            try_cast(year AS INTEGER),
            try_cast(regexp_extract(year, '^\s*(\d{4})\b', 1) AS INTEGER)
        ) AS year
    FROM described
)

SELECT {{ "DISTINCT" if from_listens }}
    song_id,
    track_id,
    title,
    artist,
    release,
    CASE WHEN year BETWEEN 1 AND 9999 THEN year END AS year, -- 0 and -1 mean unknown
    {{ source_number }} AS source_number,
    {{ from_listens | literal }} AS from_listens
FROM tracks
{% if from_listens %}
WHERE song_id IS NOT NULL AND coalesce(title, artist) IS NOT NULL
{% endif %}
