-- The tables that format 3 adds to those of tables.sql.

-- One row per play with a time, a date or a session. Each write adds its own in order of user.
-- A play whose time `is_exact` is known by its user, song and time.
-- In a session that came with no positions, `arrival` rises with the rows, files and writes.
CREATE TABLE {{ store }}.timeline (
    user_key INTEGER, song_key INTEGER, played_at TIMESTAMP, is_exact BOOLEAN,
    session_id VARCHAR, position BIGINT, play_count BIGINT, arrival BIGINT
);

-- One row per song and song that follows it, in order of song, as of the last index.
CREATE TABLE {{ store }}.followers (song_key INTEGER, rank INTEGER, other_key INTEGER, strength DOUBLE);

-- One row per track that has more than names, and one more, with no precedence, for each song whose
-- rows had to be merged. A song's row that `is_current` describes it. `place` is the order of choice
-- among one source's tracks. The metadata's own columns are added as own_1, own_2 and so on.
CREATE TABLE {{ store }}.details (
    song_id VARCHAR, track_id VARCHAR, precedence INTEGER, place INTEGER, is_current BOOLEAN,
    location VARCHAR, duration DOUBLE, musicbrainz_id VARCHAR, is_missing BOOLEAN
);

-- One row per song of which a player could be told anything. The duration is in seconds.
CREATE VIEW {{ store }}.media AS
SELECT song_id, location, duration, musicbrainz_id, is_missing IS TRUE AS is_missing
FROM {{ store }}.details
WHERE is_current
    AND (location IS NOT NULL OR duration IS NOT NULL OR musicbrainz_id IS NOT NULL OR details.is_missing);

-- One row per forgotten user or song: a salted hash of the id, and never the id.
CREATE TABLE {{ store }}.forgotten (digest VARCHAR, forgotten_at TIMESTAMP);

-- One row per input with untimed rows, by which to know it again. See store/ledger.py.
CREATE TABLE {{ store }}.sources (entry VARCHAR);
