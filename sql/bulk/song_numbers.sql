-- One row per song key, in order: a number of the song's. A key can outlive its song.
SELECT coalesce({{ number }}, {{ otherwise }})::INTEGER
FROM range({{ state.sizes.song_keys }})
LEFT JOIN {{ store }}.song_counts ON song_key = range AND listeners > 0
ORDER BY range
