{# A new song is one that the metadata names and nobody has heard. Nothing is stored for it beyond
   its tracks. Its song_key is negative, so the tables of listens have no row for it. #}
{% from "method/filters.sql" import HIDDEN_SONGS, SONG_CONDITIONS with context %}
{% from "method/other_terms.sql" import heard_artists with context %}

{# `table`, which is not read at all if `wanted` has no rows. #}
{% macro only_for(wanted, table) -%}
{{ table }} CROSS JOIN (SELECT true AS is_wanted FROM {{ wanted }} LIMIT 1)
{%- endmacro %}

{% macro gains(heard, artist_boost, itemized) -%}
-- One row per heard artist: the boost of their new songs, which count as having half a listener.
WITH {{ heard_artists(heard, itemized) }}
SELECT asker, heard_key, artist_key, weight, {{ artist_boost }} * sqrt(0.5 / artist_listeners) AS similarity
FROM (
    SELECT artist_key, sum(listeners) AS artist_listeners
    FROM {{ store }}.song_counts
    JOIN (FROM {{ store }}.catalogue SEMI JOIN heard_artists USING (artist_key)) USING (song_key)
    GROUP BY artist_key
)
JOIN heard_artists USING (artist_key)
{%- endmacro %}

{# Terms with the columns of step 4's. `songs` has song_key and artist_key. #}
{% macro terms(gains, songs) -%}
SELECT asker, heard_key, song_key, NULL::BIGINT AS shared_listeners, weight, similarity
FROM {{ songs }} JOIN {{ gains }} USING (artist_key)
{%- endmacro %}

{# The song that `name` means, whether heard or new. New songs of one name and artist score alike. #}
{% macro song_named(name) -%}
SELECT song_key, coalesce(listeners, 0) AS listeners, artist_key AS artist_group
FROM {{ store }}.song_counts
RIGHT JOIN (FROM {{ store }}.old_and_new_songs({{ name }}, false) ORDER BY song_key LIMIT 1) USING (song_key)
{%- endmacro %}

{# The filters, as they apply to new songs. #}
{% macro condition(name, value) -%}
{{ SONG_CONDITIONS[name].replace(".find_songs(", ".old_and_new_songs(").format(value=value) }}
{%- endmacro %}

{% macro hidden(name, heard, songs) -%}
{{ HIDDEN_SONGS[name].replace(store ~ ".catalogue AS song", songs ~ " AS song").format(heard=heard) }}
{%- endmacro %}
