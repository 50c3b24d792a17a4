{# `rows` is a CTE of (user_key, song_key, listeners), and `counted_for` one like `heard`. #}
-- One row per row of {{ rows }} and heard song that shares a listener with it. Counting starts from
-- both songs' listeners, so the work is small when {{ rows }} is.
{{ rows }}_listens AS NOT MATERIALIZED (
    SELECT wanted.user_key, song_key, wanted.listeners, listens.user_key AS listener, 1 AS weight
    FROM {{ store }}.listens
    JOIN {{ rows }} AS wanted USING (song_key)
),

{{ rows }}_weighted_listens AS (
    SELECT listens.* REPLACE (
        {{ store }}.listener_weight(len(song_keys), {{ option.setting("alpha") }}) AS weight
    )
    FROM {{ store }}.histories
    JOIN {{ rows }}_listens AS listens ON listener = histories.user_key
),

-- Two numbers are joined as one, and grouped as one: the planner would otherwise pair every heard
-- song with every wanted one first, or group each side before the join. The listener counts ride
-- along, since joining them to a long history's pairs afterwards can run out of memory.
{{ rows }}_overlaps AS (
    SELECT
        user_key,
        heard_key::BIGINT * 4294967296 + song_key AS pair,
        heard_listeners,
        heard_weight,
        listeners,
        count(*) AS shared_listeners,
        {{ option.overlap("weight") }} AS overlap
    FROM (
        SELECT
            heard.user_key::BIGINT * 4294967296 + listens.user_key AS asker_and_listener,
            song_key AS heard_key,
            listeners AS heard_listeners,
            weight AS heard_weight
        FROM {{ store }}.listens
        JOIN {{ counted_for }} AS heard USING (song_key)
    )
    JOIN query_table(CASE
        WHEN {{ option.measure }} = 'rp3beta' THEN '{{ rows }}_weighted_listens'
        ELSE '{{ rows }}_listens'
    END) ON asker_and_listener = user_key::BIGINT * 4294967296 + listener
    GROUP BY user_key, pair, heard_listeners, heard_weight, listeners
),

{{ rows }}_counted_terms AS (
    SELECT
        user_key,
        (pair & 4294967295)::INTEGER AS song_key,
        (pair >> 32)::INTEGER AS heard_key,
        shared_listeners,
        heard_weight AS weight,
        {{ option.similarity("overlap", "heard_listeners", "listeners") }} AS similarity
    FROM {{ rows }}_overlaps
),
