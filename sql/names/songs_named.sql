{% from "names/complaints.sql" import ambiguous_songs, raising, unknown_songs with context %}
-- One row per name and song that it means. With `all_ids`, an artist and a title may mean several.
WITH wanted_songs AS MATERIALIZED (
    SELECT DISTINCT unnest({{ as_list(wanted) }}) AS name, NULL::VARCHAR AS artist, NULL::VARCHAR AS title
),

{% include "names/match_songs.sql" +%}

SELECT name, song_id, listeners > 0 AS is_heard FROM fitting_songs WHERE is_chosen OR {{ all_ids | literal }}
{{ raising(ambiguous_songs(all_ids)) }}
{{ raising(unknown_songs(), required) }}
