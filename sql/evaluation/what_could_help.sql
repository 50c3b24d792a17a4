-- One row: whether weighting by play count could change a list, and whether an artist boost could.
SELECT
    min(play_count) < max(play_count),
    bool_or(song_key IN (
        SELECT song_key
        FROM {{ store }}.catalogue JOIN {{ store }}.song_counts USING (song_key)
        WHERE artist_key IS NOT NULL AND listeners > 0
        QUALIFY count(*) OVER (PARTITION BY artist_key) > 1
    ))
FROM known_plays
