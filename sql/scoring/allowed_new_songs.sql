{% from "method/filters.sql" import SONG_CONDITIONS with context %}
{% from "method/new_songs.sql" import condition with context %}
{% from "scoring/parameters.sql" import FILTERS, is_given %}
-- The new songs by `wanted_artists` that the filters allow for anyone.
CREATE OR REPLACE MACRO {{ store }}.allowed_new_songs(wanted_artists, {{ FILTERS }}) AS TABLE
WITH passed_0 AS (FROM {{ store }}.new_songs_by(wanted_artists))
{%- for name in SONG_CONDITIONS %},

by_{{ name }} AS (FROM passed_{{ loop.index0 }} WHERE {{ condition(name, name) }}),
passed_{{ loop.index }} AS (
    FROM query_table(CASE WHEN {{ is_given(name) }} THEN 'by_{{ name }}' ELSE 'passed_{{ loop.index0 }}' END)
)
{%- endfor +%}

SELECT *, artist_key AS artist_group FROM passed_{{ SONG_CONDITIONS | length }};
