-- Adds one row per row of a metadata input, or per distinct description in a listens input.
{% from "staging/values.sql" import as_seconds, is_filled %}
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
{% macro value(role, at) -%}
{% set cell = "cell_%d" % at %}
{% if role == "duration" %}
{% set seconds = as_seconds(cell, in_milliseconds=true) if at in media.in_milliseconds
    else as_seconds("replace(%s, ',', '.')" % cell) %}
    CASE WHEN {{ seconds }} BETWEEN 1e-3 AND 1e9 THEN {{ seconds }} END
{%- elif role == "is_missing" %}
    try_cast({{ cell }} AS BOOLEAN)
{%- else %}
    {{ text(cell) }}
{%- endif %}
{%- endmacro %}
INSERT INTO temp.staged_tracks BY NAME
WITH described AS (
    SELECT {{ "DISTINCT" if from_listens }}
        song_id, track_id, title, artist, release, year{% for cell in cells %}, {{ cell }}{% endfor +%}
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
{% for role, places in media.roles.items() %}
        coalesce({% for at in places %}{{ value(role, at) }}{{ "," if not loop.last }}{% endfor %}) AS {{ role }},
{% endfor %}
{% for at, field in own.items() %}
        {{ text("cell_%d" % at) }} AS {{ field }},
{% endfor %}
        -- Also from 1999.0 and from a date that starts with its year.
        coalesce(
            try_cast(year AS INTEGER),
            try_cast(regexp_extract(year, '^\s*(\d{4})\b', 1) AS INTEGER)
        ) AS year
    FROM described
)

SELECT
    song_id, track_id, title, artist, release,
    CASE WHEN tracks.year BETWEEN 1 AND 9999 THEN tracks.year END AS year, -- 0 and -1 mean unknown
{% for field in media.roles | list + own.values() | list %}
    {{ "max(%s)" % field if from_listens else field }} AS {{ field }},
{% endfor %}
    {{ source_number }} AS source_number,
    {{ from_listens | literal }} AS from_listens
FROM tracks
{% if from_listens %}
WHERE song_id IS NOT NULL
    AND ({{ (["title", "artist"] + media.roles | list) | join(" IS NOT NULL OR ") }} IS NOT NULL)
GROUP BY 1, 2, 3, 4, 5, 6
{% endif %}
