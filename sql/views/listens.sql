-- The public views over songs and listens.
CREATE OR REPLACE VIEW plays AS
SELECT user_id, song_id, play_count
FROM (
    SELECT user_id, unnest(song_keys) AS song_key, unnest(play_counts) AS play_count
    FROM {{ store }}.users
    JOIN {{ store }}.histories USING (user_key)
) AS listens
JOIN {{ store }}.catalogue USING (song_key);
COMMENT ON VIEW plays IS 'One row per user and song heard, with the counts of repeated rows added.{{ mark }}';

CREATE OR REPLACE VIEW songs AS
SELECT song_id, title, artist, release, year
FROM {{ store }}.catalogue JOIN {{ store }}.song_counts USING (song_key) WHERE listeners > 0;
COMMENT ON VIEW songs IS 'One row per song that has a listener. What is not known is NULL.{{ mark }}';

CREATE OR REPLACE VIEW song_listeners AS
SELECT song_id, listeners FROM {{ store }}.catalogue JOIN {{ store }}.song_counts USING (song_key) WHERE listeners > 0;
COMMENT ON VIEW song_listeners IS 'One row per song: how many users heard it.{{ mark }}';

{% for view, comment in (
    ("neighbours", "The most similar songs of each song, as of the last songrec index."),
    ("weights", "The learned weights of EASE, from heard song to candidate."),
) %}
CREATE OR REPLACE VIEW {{ view }} AS
SELECT song.song_id, rank, other.song_id AS other_song_id, shared_listeners, similarity
FROM {{ store }}.{{ view }} AS listed
JOIN {{ store }}.catalogue AS song ON song.song_key = listed.song_key
JOIN {{ store }}.catalogue AS other ON other.song_key = listed.other_key
{% if view == "neighbours" %}
WHERE rank BETWEEN 1 AND {{ state.index.k if state.index else 0 }}
{% endif %};
COMMENT ON VIEW {{ view }} IS {{ (comment ~ mark) | literal }};
{% endfor %}
