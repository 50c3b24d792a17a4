{% from "load/words.sql" import words %}
-- The private tables of an empty store. The schema's name is unique to the store, because a macro
-- looks tables up in its caller's catalog and must never find another store's.
CREATE SCHEMA {{ store }};

-- One row per user, loaded in order of id so that a look-up reads one block.
CREATE TABLE {{ store }}.users (user_id VARCHAR, user_key INTEGER);

-- One row per user: distinct songs, and their play counts in the same order.
CREATE TABLE {{ store }}.histories (user_key INTEGER, song_keys INTEGER[], play_counts BIGINT[]);

-- One row per song of the catalogue. Keys are given in order of popularity at the time of loading.
-- popularity_rank is today's order by listeners descending, then song id: the tie-break.
CREATE TABLE {{ store }}.song_counts (song_key INTEGER, listeners INTEGER, popularity_rank INTEGER);

-- One row per song that is heard or described, in order of key. title_key and artist_key are the
-- names as they are matched.
CREATE TABLE {{ store }}.catalogue (
    song_id VARCHAR, song_key INTEGER, title VARCHAR, artist VARCHAR, release VARCHAR, year INTEGER,
    title_key VARCHAR, artist_key VARCHAR
);

-- One row per track of all the metadata given. The highest precedence names the song.
CREATE TABLE {{ store }}.tracks (
    song_id VARCHAR, track_id VARCHAR, title VARCHAR, artist VARCHAR, release VARCHAR, year INTEGER,
    precedence INTEGER
);
CREATE TABLE {{ store }}.mismatches (song_id VARCHAR, track_id VARCHAR);

-- One row per song and neighbour, in order of song. Rank 0 is the song itself.
{% for table in ("neighbours", "weights") %}
CREATE TABLE {{ store }}.{{ table }} (
    song_key INTEGER, rank INTEGER, other_key INTEGER, shared_listeners INTEGER, similarity DOUBLE
);
{% endfor %}

-- Two other arrangements of the rows above. They are worth building only for a lasting store.
{% if state.lasting %}
CREATE TABLE {{ store }}.listens (song_key INTEGER, user_key INTEGER);
CREATE TABLE {{ store }}.words (word VARCHAR, song_keys INTEGER[]);
{% else %}
CREATE VIEW {{ store }}.listens AS
SELECT unnest(song_keys) AS song_key, user_key FROM {{ store }}.histories;
CREATE VIEW {{ store }}.words AS
{{ words(store ~ ".catalogue") }};
{% endif %}
