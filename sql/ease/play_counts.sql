-- One row per listen of `users`, in the histories' order. A FLOAT is small, and exact to 16 million.
SELECT unnest(play_counts)::FLOAT AS play_count
FROM {{ store }}.histories
WHERE user_key BETWEEN {{ users[0] }} AND {{ users[-1] }}
