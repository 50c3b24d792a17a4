{% from "store/described.sql" import names_of with context %}

{# The catalogue's rows for `songs`, which has song_id, song_key and is_heard. A song that is neither
   heard nor described gets none. One with no key gets the next from `next_key`. #}
{% macro named(songs, next_key) -%}
WITH songs_to_name AS MATERIALIZED (FROM {{ songs }}),

merged_tracks AS (
    {{ names_of("songs_to_name") | indent }}
)

SELECT
    song_id,
    coalesce(song_key, {{ next_key }} - 1 + row_number() OVER (PARTITION BY song_key IS NULL ORDER BY song_id))::INTEGER AS song_key,
    title, artist, release, year,
    {{ store }}.fold(coalesce(title, song_id)) AS title_key,
    {{ store }}.fold(artist) AS artist_key
FROM songs_to_name
LEFT JOIN merged_tracks USING (song_id)
WHERE is_heard OR merged_tracks.song_id IS NOT NULL
{%- endmacro %}

{% set HEARD_IDS -%}
SELECT song_id FROM {{ store }}.catalogue JOIN {{ store }}.song_counts USING (song_key) WHERE listeners > 0
{%- endset %}
