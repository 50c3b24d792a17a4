-- One row per listen, in the order of the histories. A FLOAT is small, and exact to 16 million.
SELECT unnest(play_counts)::FLOAT AS play_count FROM {{ store }}.histories
