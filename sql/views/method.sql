{% from "method/3_similarity.sql" import formula with context %}
-- The steps as views, by id, for an analyst to walk through.
-- A filter on a song or a user reaches the tables, so only that part is computed.
CREATE OR REPLACE VIEW song_intersections AS
SELECT song.song_id, other.song_id AS other_song_id, count(*) AS shared_listeners
FROM {{ store }}.catalogue AS song
JOIN {{ store }}.listens AS song_listens ON song_listens.song_key = song.song_key
JOIN {{ store }}.listens AS other_listens ON other_listens.user_key = song_listens.user_key
JOIN {{ store }}.catalogue AS other ON other.song_key = other_listens.song_key
WHERE other.song_key <> song.song_key
GROUP BY song.song_id, other.song_id;
COMMENT ON VIEW song_intersections IS
    'One row per ordered pair of different songs that share a listener. Filter it to a song.{{ mark }}';

CREATE OR REPLACE VIEW song_jaccard AS
-- Not the view song_listeners: IMPORT DATABASE makes views in the order of their names.
WITH counted AS NOT MATERIALIZED (
    FROM {{ store }}.catalogue JOIN {{ store }}.song_counts USING (song_key)
)

SELECT
    pair.song_id,
    pair.other_song_id,
    shared_listeners,
    {{ formula(jaccard, "shared_listeners", "song.listeners", "other.listeners") }} AS jaccard
FROM song_intersections AS pair
JOIN counted AS song ON song.song_id = pair.song_id
JOIN counted AS other ON other.song_id = pair.other_song_id;
COMMENT ON VIEW song_jaccard IS
    'song_intersections with shared listeners over listeners of either song. Filter it to a song.{{ mark }}';

CREATE OR REPLACE VIEW user_song_jaccard AS
WITH user_listens AS NOT MATERIALIZED (
    SELECT user_id, user_key, unnest(song_keys) AS song_key
    FROM {{ store }}.users
    JOIN {{ store }}.histories USING (user_key)
),

co_listens AS (
    SELECT
        heard.user_id,
        heard.song_key AS heard_key,
        histories.user_key = heard.user_key AS is_the_user,
        unnest(song_keys) AS song_key
    FROM user_listens AS heard
    JOIN {{ store }}.listens ON listens.song_key = heard.song_key
    JOIN {{ store }}.histories ON histories.user_key = listens.user_key
),

-- The user is among a pair's shared listeners exactly if they have heard both songs.
pairs AS (
    SELECT
        user_id,
        heard_key,
        song_key,
        count(*) AS shared_listeners,
        bool_or(is_the_user) AS is_heard
    FROM co_listens
    GROUP BY user_id, heard_key, song_key
)

SELECT
    user_id,
    heard.song_id AS heard_song_id,
    song.song_id,
    shared_listeners,
    {{ formula(jaccard, "shared_listeners", "heard_count.listeners", "song_count.listeners") }} AS jaccard
FROM pairs
JOIN {{ store }}.catalogue AS heard ON heard.song_key = pairs.heard_key
JOIN {{ store }}.catalogue AS song ON song.song_key = pairs.song_key
JOIN {{ store }}.song_counts AS heard_count ON heard_count.song_key = pairs.heard_key
JOIN {{ store }}.song_counts AS song_count ON song_count.song_key = pairs.song_key
WHERE NOT is_heard;
COMMENT ON VIEW user_song_jaccard IS
    'One row per user, heard song and unheard song that share a listener. Filter it to a user.{{ mark }}';
