-- SQLite: the columns of the Million Song Dataset's track_metadata.db that songrec-sql reads.
CREATE TABLE songs (
    track_id text, title text, song_id text, release text, artist_name text, year int
)
