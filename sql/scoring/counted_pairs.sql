-- One row per song in live_heard and song that shares a listener with it, itself included.
-- A song that several askers have heard is counted once.
live_listens AS (
    SELECT song_key AS heard_key, user_key
    FROM {{ store }}.listens
    -- Unlike IN, a join lets the planner see that these are few, and hash them, not the histories.
    JOIN (SELECT DISTINCT song_key FROM live_heard) USING (song_key)
),

live_overlaps AS (
    SELECT heard_key, song_key, count(*) AS shared_listeners, {{ option.overlap("weight") }} AS overlap
    FROM (
        SELECT
            heard_key,
            {{ store }}.listener_weight(len(song_keys), {{ option.setting("alpha") }}) AS weight,
            unnest(song_keys) AS song_key
        FROM {{ store }}.histories
        JOIN live_listens USING (user_key)
    )
    GROUP BY heard_key, song_key
),

counted_pairs AS (
    SELECT
        heard_key,
        live_overlaps.song_key,
        shared_listeners,
        {{ option.similarity("overlap", "heard_song.listeners", "song.listeners") }} AS similarity
    FROM live_overlaps
    JOIN {{ store }}.song_counts AS heard_song ON heard_song.song_key = heard_key
    JOIN {{ store }}.song_counts AS song ON song.song_key = live_overlaps.song_key
),
