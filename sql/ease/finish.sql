-- Stores the weights in order of song, so that a heard song's lie together.
DELETE FROM {{ store }}.weights;
INSERT INTO {{ store }}.weights FROM ease_weights ORDER BY song_key, rank;
DROP TABLE ease_weights;
DROP TABLE ease_lists;
DROP TABLE ease_scales;
