-- One row per history, in the table's order: what its listens are multiplied by.
SELECT pow(len(song_keys) / {{ state.sizes.listens / state.sizes.users }}, -{{ model.alpha | literal }} / 2)
FROM {{ store }}.histories
