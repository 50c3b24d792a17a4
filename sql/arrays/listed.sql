{% set rows = "(FROM %s%s)" % (table, " WHERE rank <= %d" % depth if depth is not none else "") %}
{% if songs %}
-- The table's rows for a run of songs.
SELECT song_key, other_key, {{ similarity }} FROM {{ rows }} WHERE song_key BETWEEN {{ songs.start }} AND {{ songs.stop - 1 }}
{% else %}
-- One row per key, in order: how many rows the table has for it.
SELECT coalesce(cells, 0)
FROM range({{ state.sizes.heard_keys }})
LEFT JOIN (SELECT song_key, count(*) AS cells FROM {{ rows }} GROUP BY song_key) ON song_key = range
ORDER BY range
{% endif %}
