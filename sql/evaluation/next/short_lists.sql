-- The kernel filled these lists with popular songs, but Jaccard's come first.
CREATE OR REPLACE TEMP TABLE short_plays AS
FROM known_plays ANTI JOIN (FROM test_lists WHERE rank = {{ n }} AND total > 0) USING (asker)
ORDER BY asker;

CREATE OR REPLACE TEMP TABLE spare_lists AS FROM test_lists LIMIT 0;

SELECT count(DISTINCT asker) FROM short_plays;
