-- One row per reason for which rows of one input are no listens, with their number.
SELECT reason, count(*) AS row_count
FROM (
{{ checked }}
)
WHERE reason IS NOT NULL
GROUP BY reason
ORDER BY row_count DESC, reason
