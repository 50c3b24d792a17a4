-- One row per song of the incoming listens. New songs get the next keys, most played first.
CREATE OR REPLACE TEMP TABLE incoming_songs AS
WITH counted AS (
    SELECT song_id, count(*) AS row_count FROM {{ listens }} GROUP BY song_id
)

SELECT
    song_id,
    row_count,
    known.song_key IS NULL AS is_new,
    coalesce(
        known.song_key,
        {{ next_song_key }} - 1
            + row_number() OVER (PARTITION BY is_new ORDER BY row_count DESC, song_id)
    )::INTEGER AS song_key
FROM counted
LEFT JOIN {{ store }}.catalogue AS known USING (song_id);

SELECT coalesce(sum(row_count), 0), coalesce(max(song_key), 0) + 1 FROM incoming_songs;
