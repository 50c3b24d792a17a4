{% from "method/5_rank.sql" import best_first %}
-- Stores the kernel's lists for some songs, the relation found_neighbours.
INSERT INTO {{ store }}.neighbours
{% if is_split %}
-- Each song has one list for each range of candidates.
FROM (
    SELECT
        found.song_key,
        row_number() OVER (
            PARTITION BY found.song_key
            ORDER BY other_key <> found.song_key, {{ best_first("similarity", is_jaccard) }}
        ) - 1 AS rank,
        other_key, shared_listeners, similarity
    FROM found_neighbours AS found
    JOIN {{ store }}.song_counts ON song_counts.song_key = other_key
)
WHERE rank <= {{ depth }}
ORDER BY song_key, rank;
{% else %}
SELECT song_key, rank, other_key, shared_listeners, similarity FROM found_neighbours;
{% endif %}
