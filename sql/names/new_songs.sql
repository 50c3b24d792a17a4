{% from "store/described.sql" import names_of with context %}
-- One row per new song among `ids`, which has song_id, with the columns of the catalogue and of
-- song_counts. In the tie rule they come after every heard song.
CREATE OR REPLACE MACRO {{ store }}.new_songs(ids) AS TABLE
WITH given_ids AS MATERIALIZED (SELECT song_id FROM query_table(ids)),

unheard_ids AS MATERIALIZED (
    FROM given_ids ANTI JOIN (FROM {{ store }}.catalogue SEMI JOIN given_ids USING (song_id)) USING (song_id)
),

merged_tracks AS (
    {{ names_of("unheard_ids") | indent }}
)

SELECT
    song_id, (-1 - first_row)::INTEGER AS song_key, title, artist, release, year,
    folded[1] AS title_key, folded[2] AS artist_key, 0 AS listeners,
    ({{ state.sizes.key_limit }} + row_number() OVER (ORDER BY song_id))::INTEGER AS popularity_rank
FROM (
    SELECT *, list_transform([coalesce(title, song_id), artist], lambda spelling: {{ store }}.fold(spelling)) AS folded
    FROM merged_tracks
);
