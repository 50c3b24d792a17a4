-- One row per song: the pairs that it is in, counted once for each shared listener.
CREATE OR REPLACE TEMP TABLE song_work AS
SELECT song_key, sum(songs_heard) AS pairs
FROM (
    SELECT unnest(song_keys) AS song_key, len(song_keys) AS songs_heard FROM {{ store }}.histories
)
GROUP BY song_key;
