{% from "api/answers.sql" import one_user with context %}
-- The size of a user's problem, in one row. The similarity matrix has a row per heard song and a
-- column per song; a cell is not zero when the two share a listener, as a song does with itself.
CREATE OR REPLACE MACRO stats(user) AS TABLE
WITH {{ one_user("user") }},

cells AS (
    SELECT DISTINCT heard_key, song_key
    FROM (
        SELECT listens.song_key AS heard_key, unnest(song_keys) AS song_key
        FROM {{ store }}.histories
        JOIN {{ store }}.listens USING (user_key)
        WHERE listens.song_key IN (SELECT song_key FROM played)
    )
)

SELECT
    (SELECT count(*) FROM played) AS heard_songs,
    (SELECT count(*) FROM {{ store }}.song_counts) AS all_songs,
    (SELECT count(*) FROM cells) AS nonzero_cells
FROM wanted;
