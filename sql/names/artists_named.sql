{% from "names/complaints.sql" import raising, unknown_artists with context %}
-- One row per name and artist that it means. If `required`, that is one artist with a listener.
WITH wanted_artists AS MATERIALIZED (SELECT unnest({{ as_list(wanted) }}) AS artist),

{% include "names/match_artists.sql" +%}

SELECT artist AS name, artist_key, is_heard FROM fitting_artists WHERE is_chosen OR NOT {{ required | literal }}
{{ raising(unknown_artists("wanted_artists"), required) }}
