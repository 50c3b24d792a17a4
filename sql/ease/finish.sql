DELETE FROM {{ store }}.weights;
INSERT INTO {{ store }}.weights FROM ease_weights;
DROP TABLE ease_weights;
