-- One row per key, in order.
SELECT song_id, title, artist
FROM range({{ state.sizes.song_keys }}) LEFT JOIN {{ store }}.catalogue ON song_key = range
ORDER BY range
