{# `rows` is a CTE of (user_key, song_key, listeners), and `counted_for` one like `heard`. #}
-- One row per row of {{ rows }} and heard song that shares a listener with it. Counting starts from
-- both songs' listeners, so the work is small when {{ rows }} is.
{{ rows }}_listens AS NOT MATERIALIZED (
    SELECT wanted.user_key, song_key, listens.user_key AS listener, 1 AS weight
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
-- song with every wanted one first, or group each side before the join.
{{ rows }}_overlaps AS (
    SELECT
        user_key,
        heard_key::BIGINT * 4294967296 + song_key AS pair,
        count(*) AS shared_listeners,
        {{ option.overlap("weight") }} AS overlap
    FROM (
        SELECT
            heard.user_key::BIGINT * 4294967296 + listens.user_key AS asker_and_listener,
            song_key AS heard_key
        FROM {{ store }}.listens
        JOIN {{ counted_for }} AS heard USING (song_key)
    )
    JOIN query_table(CASE
        WHEN {{ option.measure }} = 'rp3beta' THEN '{{ rows }}_weighted_listens'
        ELSE '{{ rows }}_listens'
    END) ON asker_and_listener = user_key::BIGINT * 4294967296 + listener
    GROUP BY user_key, pair
),

-- Every row finds its match. LEFT only tells the planner to keep this order.
{{ rows }}_counted_terms AS (
    SELECT
        pairs.user_key,
        wanted.song_key,
        heard.song_key AS heard_key,
        shared_listeners,
        heard.weight,
        {{ option.similarity("overlap", "heard.listeners", "wanted.listeners") }} AS similarity
    FROM {{ rows }}_overlaps AS pairs
    LEFT JOIN {{ rows }} AS wanted
        ON wanted.user_key = pairs.user_key AND wanted.song_key = (pair & 4294967295)::INTEGER
    LEFT JOIN {{ counted_for }} AS heard
        ON heard.user_key = pairs.user_key AND heard.song_key = (pair >> 32)::INTEGER
),
