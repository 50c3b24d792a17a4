-- One row per listen of `users`, in the histories' order.
SELECT unnest(song_keys) AS song_key
FROM {{ store }}.histories
WHERE user_key BETWEEN {{ users[0] }} AND {{ users[-1] }}
