-- Rows `first` to `last` of the Gram matrix: one row per non-zero cell up to the diagonal.
WITH members AS (
    SELECT
        unnest(list_filter(places, lambda p: p BETWEEN {{ first }} AND {{ last }})) AS place,
        places
    FROM ease_lists
)

SELECT place, other_place, count(*) AS shared
FROM (SELECT place, unnest(places) AS other_place FROM members)
WHERE other_place <= place
GROUP BY place, other_place
