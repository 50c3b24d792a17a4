-- From each history in the table's order, the songs whose keys are among `keys`.
SELECT {{ column }}
FROM (
{% if keys | length < state.sizes.song_keys %}
    SELECT list_filter(song_keys, lambda key: key BETWEEN {{ keys[0] }} AND {{ keys[-1] }}) AS songs
{% else %}
    SELECT song_keys AS songs
{% endif %}
    FROM {{ store }}.histories
)
