{% import "method/new_songs.sql" as new with context %}
{% from "scoring/parameters.sql" import FILTERS %}
-- The lists in `listed`, after the artist boost has let new songs compete. Only those have a song_id,
-- title and artist. `known` has the songs that the filters take as heard.
CREATE OR REPLACE MACRO {{ store }}.with_new_songs(listed, heard, known, n, artist_boost, {{ FILTERS }}) AS TABLE
WITH old_entries AS MATERIALIZED (FROM query_table(listed)),

-- The metadata is read only for artists whose new songs could make a list.
near_gains AS MATERIALIZED (
    SELECT asker, artist_key, weight * similarity AS total
    FROM (
        {{ new.gains("query_table(heard)", "artist_boost", "false") | indent(8) }}
    )
    LEFT JOIN (SELECT asker, min(total) AS cut FROM old_entries GROUP BY asker HAVING count(*) >= n) USING (asker)
    WHERE new_artists IS NOT TRUE AND (weight * similarity < cut * (1 - 1e-9)) IS NOT TRUE
),

allowed_new AS MATERIALIZED (FROM {{ store }}.allowed_new_songs('near_gains', {{ FILTERS }})),

hidden_new AS (
    {{ new.hidden("include_heard", "query_table(known)", "allowed_new") }} WHERE include_heard IS NOT TRUE
    UNION ALL
    FROM (
        {{ new.hidden("hide_duplicates", "query_table(known)", "allowed_new") | indent(8) }}
    ) WHERE hide_duplicates IS TRUE
),

all_entries AS (
    SELECT * EXCLUDE (rank) FROM old_entries
    UNION ALL BY NAME
    SELECT asker, song_key, song_id, title, artist, listeners, popularity_rank, artist_group, total
    FROM allowed_new JOIN near_gains USING (artist_key) ANTI JOIN hidden_new USING (asker, song_key)
)

FROM {{ store }}.best_songs('all_entries', n, max_per_artist, false);
