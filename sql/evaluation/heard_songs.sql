-- One row: the songs that the first askers have heard.
SELECT list(DISTINCT song_key) FROM known_plays WHERE asker < {{ users }}
