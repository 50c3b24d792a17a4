-- One row per track that an input describes; a song may have several. What is unknown is NULL.
-- The metadata's own columns are added after these.
CREATE OR REPLACE TEMP TABLE staged_tracks (
    song_id VARCHAR,
    track_id VARCHAR,
    title VARCHAR,
    artist VARCHAR,
    release VARCHAR,
    year INTEGER,
    source_number INTEGER, -- the place of the input among the metadata, or among the listens
    from_listens BOOLEAN,
    location VARCHAR,
    duration DOUBLE,
    musicbrainz_id VARCHAR,
    is_missing BOOLEAN,
    from_library BOOLEAN, -- whether the input lists all of a music server's songs
    unread_year VARCHAR, -- the cell, if it has a number that could not be read
    unread_duration VARCHAR
)
