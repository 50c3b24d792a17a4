{% from "method/2_intersections.sql" import intersections with context %}
-- The size of a user's problem, in one row. The similarity matrix has a row per heard song and a
-- column per song; a cell is not zero when the two share a listener, as a song does with itself.
WITH
{% include "method/users.sql" %},

intersections AS (
    {{ intersections("heard", jaccard) | indent }}
)

SELECT
    (SELECT count(*) FROM heard) AS heard_songs,
    (SELECT count(*) FROM {{ store }}.song_counts WHERE listeners > 0) AS all_songs,
    (SELECT count(*) FROM intersections) AS nonzero_cells
