-- A full list ends at its cutoff. A shorter list has every song that shares a listener.
INSERT INTO {{ store }}.cutoffs
SELECT song_key, if(max(rank) = {{ depth }}, min(similarity) FILTER (rank > 0) * (1 + 1e-9) + {{ 1e-12 if is_jaccard else 0 }}, 0)
FROM {{ store }}.neighbours
WHERE song_key < {{ deep_songs }}
GROUP BY song_key
ORDER BY song_key;
