{% import "method/new_songs.sql" as new with context %}
{% from "bulk/asking.sql" import filter_values, weighed with context %}
{% set hides_new = has_new_songs and filters.get("hide_duplicates") %}
-- One row per asker from `first` to `last` and song that their history rules out.
WITH heard AS NOT MATERIALIZED ({{ weighed(first, last) }})
{% if hides_new %}
, their_artists AS (FROM {{ store }}.catalogue SEMI JOIN heard USING (song_key))
{% endif %}

SELECT asker, song_key FROM {{ store }}.hidden_songs('heard', {{ filter_values() }})
{% if hides_new %}
UNION ALL (
    {{ new.hidden("hide_duplicates", "heard", store ~ ".new_songs_by('their_artists')") | indent }}
)
{% endif %}
