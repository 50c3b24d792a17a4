-- One row per name that is a song's id, with the columns of songs_named.sql.
SELECT song_id AS name, song_id, listeners > 0 AS is_heard
FROM {{ store }}.song_counts JOIN {{ store }}.catalogue USING (song_key)
WHERE song_id IN (SELECT unnest({{ as_list(wanted) }}))
