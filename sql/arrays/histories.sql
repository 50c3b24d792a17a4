{% if column %}
-- The items of some histories' lists, in the table's order.
SELECT unnest({{ column }}) FROM {{ store }}.histories WHERE rowid BETWEEN {{ first }} AND {{ last }}
{% else %}
-- One row per history, in the table's order.
SELECT rowid, user_key, len(song_keys) FROM {{ store }}.histories
{% endif %}
