-- One row: the songs that the askers have heard.
SELECT list(DISTINCT song_key) FROM known_plays
