-- One row per block of songs in the tier from `first` to `last`, cut by the pairs to count.
-- A song is paired with its own tier and the earlier ones, and has at most one pair with each song.
WITH partners AS (
    SELECT sum(pairs) FILTER (song_key <= {{ last }}) / sum(pairs) AS share FROM song_work
),

tier_songs AS (
    SELECT song_key, pairs * share AS work, least(work, {{ last + 1 }}) AS distinct_pairs
    FROM song_work, partners
    WHERE song_key BETWEEN {{ first }} AND {{ last }}
),

numbered AS (
    SELECT *, floor(sum(distinct_pairs) OVER (ORDER BY song_key) / {{ pairs_per_block }}) AS block
    FROM tier_songs
)

SELECT min(song_key), max(song_key), sum(work + 5 * distinct_pairs)
FROM numbered
GROUP BY block
ORDER BY block
