{% from "load/entries.sql" import song_hash %}
-- One row per song of the incoming listens. New songs get the next keys, most played first.
CREATE OR REPLACE TEMP TABLE incoming_songs AS
SELECT
    song_id,
    {{ song_hash(packing) }} AS song_hash,
    row_count,
    known.song_key IS NULL AS is_new,
    coalesce(
        known.song_key,
        {{ next_song_key }} - 1
            + row_number() OVER (PARTITION BY known.song_key IS NULL ORDER BY row_count DESC, song_id)
    )::INTEGER AS song_key
FROM (SELECT song_id, sum(row_count) AS row_count FROM gathered_songs GROUP BY song_id)
LEFT JOIN {{ store }}.catalogue AS known USING (song_id);

SELECT coalesce(max(song_key), 0) + 1 FROM incoming_songs;
