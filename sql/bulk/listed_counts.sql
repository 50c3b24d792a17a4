-- One row per song key, in order: how many of the table's rows have it in the column `key`.
SELECT coalesce(cells, 0)
FROM range({{ state.sizes.song_keys }})
LEFT JOIN (
    SELECT {{ key }} AS counted_key, count(*) AS cells
    FROM {{ table }}{{ " WHERE rank <= %d" % depth if depth is not none }}
    GROUP BY counted_key
) ON counted_key = range
ORDER BY range
