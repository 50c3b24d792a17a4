-- Rows `first` to `last` of the Gram matrix: one row per non-zero cell up to the diagonal.
WITH members AS (
    SELECT
        unnest(list_filter(cells, lambda c: c.place BETWEEN {{ first }} AND {{ last }})) AS cell,
        cells
    FROM ease_lists
)

SELECT
    cell.place,
    other.place AS other_place,
    sum(cell.value * other.value) AS product,
    count(*) AS shared
FROM (SELECT cell, unnest(cells) AS other FROM members)
WHERE other.place <= cell.place
GROUP BY cell.place, other.place
