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

-- One row per forgotten user or song: a salted hash of the id, and never the id.
CREATE TABLE {{ store }}.forgotten (digest VARCHAR, forgotten_at TIMESTAMP);

-- One row per input with untimed rows, by which to know it again. See store/ledger.py.
CREATE TABLE {{ store }}.sources (entry VARCHAR);
