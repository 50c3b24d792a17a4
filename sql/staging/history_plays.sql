-- One row per artist and title in a table of a person's plays. A row with no count is one play.
SELECT artist, title, sum(coalesce(try_cast(plays AS UINTEGER), 1))::BIGINT AS play_count
FROM (
{{ scan }}
)
WHERE NOT is_filler
GROUP BY artist, title
ORDER BY artist, title
