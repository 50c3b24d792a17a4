-- One row per song, most listened first: the order in which tied weights are kept.
SELECT song_key FROM {{ store }}.song_counts ORDER BY popularity_rank
