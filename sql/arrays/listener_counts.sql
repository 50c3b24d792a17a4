-- One row per key, in order: the song's listeners. A key can outlive its song.
SELECT coalesce(listeners, 0)
FROM range({{ state.sizes.heard_keys }}) LEFT JOIN {{ store }}.song_counts ON song_key = range
ORDER BY range
