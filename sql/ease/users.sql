-- One row per history, in the table's order: its number of listens, and what they are multiplied by.
SELECT
    user_key,
    len(song_keys) AS listens,
    pow(
        len(song_keys) / {{ state.sizes.listens / state.sizes.users }},
        -{{ model.alpha | literal }} / 2
    ) AS scale
FROM {{ store }}.histories
