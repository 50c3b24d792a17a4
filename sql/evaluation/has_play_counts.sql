-- One row: whether weighting by play count could change a list.
SELECT min(play_count) < max(play_count) FROM known_plays
