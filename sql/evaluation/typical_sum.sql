-- One row: the sum of similarities of the best song, in the median of the lists that have one.
SELECT median(total) FROM test_lists WHERE rank = 1 AND total > 0
