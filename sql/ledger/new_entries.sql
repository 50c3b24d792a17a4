-- A view of the playlists' entries whose songs the store's playlist of that name lacks.
CREATE OR REPLACE TEMP VIEW new_{{ view }} AS
FROM {{ view }}
ANTI JOIN (
    SELECT user_id, song_id
    FROM (
        SELECT user_id, unnest(song_keys) AS song_key
        FROM {{ store }}.users
        JOIN {{ store }}.histories USING (user_key)
        WHERE user_id IN (SELECT user_id FROM {{ view }})
    )
    JOIN {{ store }}.catalogue USING (song_key)
) USING (user_id, song_id);

-- One row: how many entries are known.
SELECT (SELECT count(*) FROM {{ view }}) - (SELECT count(*) FROM new_{{ view }});
