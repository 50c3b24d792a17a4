-- One row: at most how many pairs of songs the first askers need, and how many terms their sums have.
SELECT sum(partners), sum(partners * askers)
FROM song_partners
JOIN (
    SELECT song_key, count(*) AS askers FROM known_plays WHERE asker < {{ users }} GROUP BY song_key
) USING (song_key)
