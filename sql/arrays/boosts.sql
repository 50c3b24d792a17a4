{% from "method/boost.sql" import gain %}
-- One row per key, in order: a number for the song's artist, or 0, and what the song gains from a
-- heard song of that artist.
SELECT coalesce(artist_number, 0)::UINTEGER, coalesce(gain, 0)::DOUBLE
FROM range({{ state.sizes.song_keys }})
LEFT JOIN (
    SELECT song_key, dense_rank() OVER (ORDER BY artist_key) AS artist_number, {{ gain(amount) }} AS gain
    FROM {{ store }}.catalogue JOIN {{ store }}.song_counts USING (song_key)
    WHERE artist_key IS NOT NULL
) ON song_key = range
ORDER BY range
