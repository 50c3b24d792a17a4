-- How many of the first song keys get deep lists. Keys follow popularity, nearly so after adds.
SELECT count(*) FROM {{ store }}.song_counts WHERE listeners >= {{ listeners }}
