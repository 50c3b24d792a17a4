{% from "method/5_rank.sql" import best_first %}
-- Ranks the kept pairs of a range of songs, as `similar_songs` would, and stores the best.
INSERT INTO {{ store }}.neighbours
WITH kept AS MATERIALIZED (
    SELECT song_key, other_key, shared_listeners, similarity
    FROM read_parquet({{ parts | map("exact_path") | list | literal }}, hive_partitioning = false)
    WHERE song_key BETWEEN {{ first }} AND {{ last }}
),

{% with rows = "kept" %}{% include "bulk/floors.sql" %}{% endwith %},

ranked AS (
    SELECT
        kept.song_key,
        row_number() OVER (
            PARTITION BY kept.song_key
            ORDER BY other_key <> kept.song_key, {{ best_first("similarity", is_jaccard) }}
        ) - 1 AS rank,
        other_key,
        shared_listeners,
        similarity
    FROM kept
    JOIN floors USING (song_key)
    JOIN {{ store }}.song_counts ON song_counts.song_key = other_key
    WHERE if(other_key = kept.song_key, 0, similarity - floor) >= 0
)

FROM ranked WHERE rank <= {{ depth }} ORDER BY song_key, rank;
