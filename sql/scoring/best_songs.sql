{% from "method/5_rank.sql" import capped, rank, rounded %}
-- One row per asker and song among their first n, from songs whose `total` is exact.
CREATE OR REPLACE MACRO {{ store }}.best_songs(songs, n, max_per_artist, is_plain) AS TABLE
WITH capped_songs AS (
    {{ capped("query_table(songs)", "max_per_artist", "is_plain") | indent }}
)

SELECT * REPLACE ({{ rounded("total", "is_plain") }} AS total)
FROM (
    SELECT *, {{ rank("is_plain", "asker") }} AS rank
    FROM query_table(CASE WHEN max_per_artist IS NULL THEN songs ELSE 'capped_songs' END)
)
WHERE rank <= n;
