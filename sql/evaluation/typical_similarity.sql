-- One row: the highest similarity of a heard song, in the median of the first askers' listens.
SELECT median(highest)
FROM known_plays
JOIN (
    SELECT heard_key AS song_key, max(similarity) AS highest
    FROM pair_similarities
    GROUP BY heard_key
) USING (song_key)
WHERE asker < {{ users }} AND highest > 0
