-- Matches someone's own listening history to the catalogue. `entries` names a table of artist,
-- title, line and play_count; a row has either artist and title, or a line "artist - title".
-- Beside a title, the line is a song id, which is used if the catalogue has it.
-- One row per entry; song_id is NULL where nothing matches. Of several ids for one artist and
-- title, the most listened stands for all. A title alone matches only if one artist has it.
-- An entry with no match counts `through_artist`, if its artist has a heard song. `seed` is what to
-- give recommend_from for it, and `last_played` is that column of the table, if it has one.
WITH wanted_songs AS MATERIALIZED (
    SELECT
        CASE WHEN title IS NULL THEN line ELSE concat_ws(' - ', artist, title) END::VARCHAR AS entry,
        CASE WHEN is_by_line THEN line::VARCHAR ELSE entry END AS name,
        CASE WHEN NOT is_by_line THEN artist::VARCHAR END AS artist,
        CASE WHEN NOT is_by_line THEN title::VARCHAR END AS title,
        play_count, last_played
    FROM (
        SELECT given.*, given.title IS NULL OR known.song_id IS NOT NULL AS is_by_line
        FROM (FROM query_table({{ entries | literal }}) UNION ALL BY NAME SELECT NULL::TIMESTAMP AS last_played WHERE false) AS given
        LEFT JOIN {{ store }}.catalogue AS known ON known.song_id = given.line::VARCHAR
    )
),

{% include "names/match_songs.sql" %},

fits AS MATERIALIZED (
    SELECT name, arg_min(fitting_songs, popularity_rank) AS fit
    FROM fitting_songs
    WHERE is_chosen
    GROUP BY name, is_title_alone
    HAVING NOT is_title_alone OR count(DISTINCT coalesce(artist_key, song_id)) = 1
),

matches AS (SELECT name, fit['song_key'] AS song_key FROM fits WHERE fit['listeners'] > 0),
new_matches AS (SELECT name, fit['song_id'] AS new_id, fit['artist'] AS new_artist FROM fits WHERE fit['listeners'] = 0 AND fit['artist'] NOT NULL),

-- One row per other entry and way to read its artist: a line's may end at any of its dashes.
wanted_artists AS MATERIALIZED (
    SELECT name, split, coalesce(new_artist, artist, array_to_string(pieces[:split], ' - ')) AS artist
    FROM (
        SELECT *, generate_subscripts(pieces, 1) AS split
        FROM (
            SELECT *, CASE WHEN title IS NULL THEN regexp_split_to_array(name, '\s[-–—]\s') ELSE [artist] END AS pieces
            FROM (SELECT DISTINCT name, artist, title FROM wanted_songs ANTI JOIN matches USING (name))
        )
    )
    LEFT JOIN new_matches USING (name)
),

-- If no item has an artist and a name of its own besides, the items are artists.
kind_of_store AS MATERIALIZED (
    SELECT NOT EXISTS (
        FROM {{ store }}.catalogue WHERE title IS NOT NULL AND title_key <> artist_key AND song_id <> artist
    ) AS has_artist_items
),

items AS NOT MATERIALIZED (
    SELECT song_id, song_key, artist, coalesce(artist_key, CASE WHEN has_artist_items THEN title_key END) AS artist_key
    FROM {{ store }}.catalogue CROSS JOIN kind_of_store
),

{% with items = "items" %}
{% include "names/match_artists.sql" %},
{% endwith %}

artist_matches AS MATERIALIZED (
    SELECT name, arg_max(artist_key, split) AS artist_key
    FROM wanted_artists JOIN fitting_artists USING (artist)
    WHERE is_chosen
    GROUP BY name
),

found_artists AS (
    SELECT
        artist_key,
        CASE WHEN is_item THEN top_key END AS item_key, CASE WHEN NOT is_item THEN top_name END AS through_artist
    FROM (
        SELECT
            artist_key, arg_min(song_key, popularity_rank) AS top_key, arg_min(artist, popularity_rank) AS top_name,
            -- Several ids with one artist are songs that lack their titles.
            (FROM kind_of_store) AND count(*) FILTER (artist <> song_id) <= 1 AS is_item
        FROM {{ store }}.song_counts JOIN (FROM items SEMI JOIN artist_matches USING (artist_key)) USING (song_key)
        WHERE listeners > 0
        GROUP BY artist_key
    )
),

resolved AS MATERIALIZED (
    SELECT entry, name, play_count, last_played, coalesce(song_key, item_key) AS song_key, through_artist, new_id
    FROM wanted_songs
    LEFT JOIN matches USING (name)
    LEFT JOIN new_matches USING (name)
    LEFT JOIN (artist_matches JOIN found_artists USING (artist_key)) USING (name)
)

SELECT
    entry, play_count, song_id, title, artist, through_artist,
    CASE WHEN through_artist IS NULL THEN song_id ELSE coalesce(new_id, '{{ artist_prefix }}' || through_artist) END AS seed,
    last_played
FROM {{ store }}.catalogue RIGHT JOIN resolved USING (song_key)
ORDER BY play_count DESC, entry, name
