{% from "store/song_counts.sql" import count_listeners with context %}
-- Gives the scratch store's songs their names, from the file of export.sql, for boosts and filters.
UPDATE {{ store }}.catalogue
SET {% for column in ("title", "artist", "release", "year", "title_key", "artist_key") %}
{{ column }} = all_songs.{{ column }}{{ ", " if not loop.last }}
{%- endfor +%}
FROM all_songs
WHERE all_songs.song_id = catalogue.song_id AND coalesce(all_songs.title, all_songs.artist, all_songs.year::VARCHAR) NOT NULL;

-- The new songs, which the boost can list.
INSERT INTO {{ store }}.catalogue
SELECT * REPLACE ({{ state.sizes.song_keys }} - 1 + row_number() OVER (ORDER BY song_id) AS song_key) FROM {{ new_songs }};

{{ count_listeners() }}
