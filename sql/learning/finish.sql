DELETE FROM {{ store }}.weights;
INSERT INTO {{ store }}.weights FROM ease_weights ORDER BY song_key, rank;
{% for table in ("ease_weights", "ease_cells", "ease_lists") %}
DROP TABLE {{ table }};
{% endfor %}
