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
{# Years and milliseconds are whole, so in them 2.001 can only have thousands. Read as a decimal,
   such a number is under 1,000, which spares most rows the pattern. #}
{% macro ungrouped(column) -%}
    CASE
        WHEN try_cast({{ column }} AS DOUBLE) >= 1000 THEN {{ column }}
        WHEN regexp_full_match({{ column }}, '\s*[1-9]\d{0,2}([.,''’\pZ]\d{3})+\s*')
            THEN regexp_replace({{ column }}, '\D', '', 'g')
        ELSE {{ column }}
    END
{%- endmacro %}
{% macro value(role, at) -%}
{% set cell = "cell_%d" % at %}
{% if role == "duration" and at in media.in_milliseconds %}
    {{ as_seconds("replace(%s, ',', '.')" % ungrouped(cell), in_milliseconds=true) }}
{%- elif role == "duration" %}
    CASE
        -- 1,200 could be 1.2 or 1200. But 215,000 is 215 seconds either way, as so many are milliseconds.
        WHEN {{ cell }} LIKE '_,___'{{ " OR %s LIKE '_.___'" % cell if dotted_thousands }} THEN NULL
        ELSE {{ as_seconds("replace(%s, ',', '.')" % cell) }}
    END
{%- elif role == "is_missing" %}
    try_cast(replace(trim({{ cell }}), '.0', '') AS BOOLEAN)
{%- else %}
    {{ text(cell) }}
{%- endif %}
{%- endmacro %}
{# The cell behind an unknown value, if it has a number. 0, -1 and n/a say "unknown" themselves. #}
{% macro unread(value, cell) -%}
    CASE
        WHEN {{ value }} IS NOT NULL OR try_cast({{ cell }} AS DOUBLE) <= 0 THEN NULL
        WHEN regexp_matches({{ cell }}, '[^\PN0]') THEN {{ cell }}
    END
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
        coalesce(
{% for at in places %}
{% if role == "duration" %}
            CASE WHEN {{ value(role, at) }} BETWEEN 1e-3 AND 1e9 THEN {{ value(role, at) }} END
{% else %}
            {{ value(role, at) }}
{% endif %}
            {{ "," if not loop.last }}
{% endfor %}
        ) AS {{ role }},
{% endfor %}
{% for at, field in own.items() %}
        {{ text("cell_%d" % at) }} AS {{ field }},
{% endfor %}
        year AS year_text,
        {{ "cell_%d" % media.roles.duration[0] if "duration" in media.roles else "NULL" }} AS duration_text,
        -- Also from 1999.0, 19990314 and any date that has its year in full.
        CASE
            WHEN try_cast(year AS DOUBLE) <= 0 THEN NULL
            WHEN try_cast(year AS DOUBLE) BETWEEN 1000 AND 9999 THEN year::DOUBLE::INTEGER
            WHEN regexp_full_match(year, '\d{1,3}') THEN year::INTEGER
            ELSE try_cast(regexp_extract({{ ungrouped("year") }}, '\b([12]\d{3})([01]\d[0-3]\d)?\b', 1) AS INTEGER)
        END AS year
    FROM described
)

SELECT
    song_id, track_id, title, artist, release, year,
{% if not from_listens %}
    {{ unread("year", "year_text") }} AS unread_year,
{% if "duration" in media.roles %}
    {{ unread("duration", "duration_text") }} AS unread_duration,
{% endif %}
    {{ is_library | literal }} AS from_library,
{% endif %}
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
