{# How the rows that describe a song become one. #}
{% set NAMES = ["title", "artist", "release", "year"] %}
{% set DETAILS = ["location", "duration", "musicbrainz_id"] %}
{# The columns of the table `details` that hold values. A track's id is in `tracks` already. #}
{% set FIELDS = DETAILS + ["is_missing"]
    + state.own_columns | map(attribute="field") | reject("eq", "track_id") | list %}
{# The field that holds each column of the metadata, and those fields that are in `tracks`. #}
{% set FIELD_OF = {} %}
{% for name in ["song_id"] + NAMES + DETAILS %}{{ FIELD_OF.update({name: name}) or "" }}{% endfor %}
{% for own in state.own_columns %}{{ FIELD_OF.update({own.name: own.field}) or "" }}{% endfor %}
{% set TRACK_FIELDS = ["song_id", "track_id"] + NAMES %}
{# The order in which one source's tracks of a song are chosen. #}
{% set BEST_TRACK = "title IS NULL, track_id, title, artist, release, year" %}

{# One row per song: one track from each source, and each field from the highest source that has it.
   A row with no track id cannot be told from a wrongly matched track, so it is left out too. #}
{% macro merged(rows, fields, order, mismatches=store ~ ".mismatches") -%}
SELECT
    chosen.song_id,
{% for field in fields %}
    arg_max(chosen.{{ field }}, chosen.precedence) AS {{ field }}{{ "," if not loop.last }}
{% endfor %}
FROM (
    SELECT track.*
    FROM {{ rows }} AS track
    ANTI JOIN {{ mismatches }} AS wrong
        ON wrong.song_id = track.song_id AND coalesce(wrong.track_id = track.track_id, true)
    QUALIFY row_number() OVER (
        PARTITION BY track.song_id, track.precedence
        ORDER BY track.{{ order | replace(", ", ", track.") }}
    ) = 1
) AS chosen
GROUP BY chosen.song_id
{%- endmacro %}

{# `songs` has song_id. #}
{% macro names_of(songs) -%}
{{ merged("(FROM %s.tracks SEMI JOIN %s USING (song_id))" % (store, songs), NAMES, BEST_TRACK) }}
{%- endmacro %}

{% macro song_names() -%}
{{ merged(store ~ ".tracks", ["track_id"] + NAMES, BEST_TRACK) }}
{%- endmacro %}

{# Gives each song of the table `songs` its current row of `details` again. #}
{% macro merge_details(songs, mismatches=store ~ ".mismatches") -%}
DELETE FROM {{ store }}.details WHERE precedence IS NULL AND song_id IN (FROM {{ songs }});
UPDATE {{ store }}.details SET is_current = false WHERE is_current AND song_id IN (FROM {{ songs }});

INSERT INTO {{ store }}.details BY NAME
SELECT *, true AS is_current
FROM (
    {{ merged("(FROM %s.details SEMI JOIN %s USING (song_id))" % (store, songs), FIELDS, "place", mismatches) | indent }}
);
{%- endmacro %}
