-- One row per song in live_heard and song that shares a listener with it, itself included.
-- A song that several askers have heard is counted once.
live_listens AS (
    SELECT song_key AS heard_key, user_key
    FROM {{ store }}.listens
    -- Put this way, the planner sees that these are few, and hashes them, not the histories.
    JOIN (SELECT unnest(list_distinct(list(song_key))) AS song_key FROM live_heard) USING (song_key)
),

live_overlaps AS (
    SELECT
{% if one_song is defined %}
        -- The remainder changes no key. It shows the planner that the keys fit in an array.
        (SELECT song_key FROM live_heard) AS heard_song_key,
        song_key::UINTEGER % {{ state.sizes.song_keys }} AS other_key,
{% else %}
        heard_key AS heard_song_key,
        song_key AS other_key,
{% endif %}
        count(*) AS shared_listeners,
        {{ option.overlap("weight") }} AS overlap
    FROM (
        SELECT
            heard_key,
            {{ store }}.listener_weight(len(song_keys), {{ option.setting("alpha") }}) AS weight,
            unnest(song_keys) AS song_key
        FROM {{ store }}.histories
        JOIN live_listens USING (user_key)
    )
    GROUP BY {{ "heard_song_key, " if one_song is not defined }}other_key
),

counted_pairs AS (
    SELECT
        heard_song_key AS heard_key,
        song.song_key,
        shared_listeners,
        {{ option.similarity("overlap", "heard_song.listeners", "song.listeners") }} AS similarity
    FROM live_overlaps
    JOIN {{ store }}.song_counts AS heard_song ON heard_song.song_key = heard_song_key
    JOIN {{ store }}.song_counts AS song ON song.song_key = other_key::INTEGER
),
