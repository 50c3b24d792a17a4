-- A full list ends at its cutoff. A shorter list has every song that shares a listener.
INSERT INTO {{ store }}.cutoffs
SELECT song_key, if(max(rank) = {{ depth }}, min(similarity) + 1e-12, 0)
FROM {{ store }}.neighbours
WHERE song_key < {{ deep_songs }}
GROUP BY song_key
ORDER BY song_key;
