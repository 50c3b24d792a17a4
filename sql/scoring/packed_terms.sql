-- What counted_terms holds, faster for one asker on large data.
--
-- Popular songs share listeners with nearly the same songs, and a group costs far more than an
-- addition. So their counters are lanes of one wide number, a word, and are added up together.
{% set word_bits = 126 - state.sizes.most_listeners.bit_length() %}
lanes AS MATERIALIZED (
    SELECT
        user_key AS asker,
        song_key AS heard_key,
        listeners AS heard_listeners,
        weight AS heard_weight,
        -- rp3beta adds up fractions, so each of its songs has a word to itself.
        listeners >= {{ state.listeners_to_pack }} AND {{ option.measure }} <> 'rp3beta' AS is_packed,
        CASE WHEN is_packed THEN bits_before // {{ word_bits }} ELSE bits_before END::INTEGER AS word,
        CASE WHEN is_packed THEN bits_before % {{ word_bits }} ELSE 0 END AS shift,
        (1::BIGINT << bits) - 1 AS mask
    FROM (
        SELECT
            *,
            length(bin(listeners)) AS bits,
            sum(bits) OVER (ORDER BY listeners DESC, song_key) - bits AS bits_before
        FROM heard
    )
),

-- One row per word and listener of its songs, with a one in the lane of each that they heard.
word_listeners AS MATERIALIZED (
    SELECT word, user_key, sum(1::HUGEINT << shift) AS ones
    FROM {{ store }}.listens
    JOIN lanes ON heard_key = song_key
    GROUP BY word, user_key
),

-- Word 0 has much of the work, and is worth an array. The remainder changes no key: it shows the
-- planner that the keys fit in one.
word_sums AS (
{% for is_first in (true, false) %}
    SELECT
        {{ "0 AS word" if is_first else "word" }},
        song_key::UINTEGER % {{ state.sizes.song_keys }} AS summed_key,
        CASE WHEN {{ option.measure }} = 'rp3beta' THEN count(*) ELSE sum(ones) END AS counters,
        {{ option.overlap("weight", otherwise="NULL") }} AS weights
    FROM (
        SELECT
            word,
            ones,
            {{ store }}.listener_weight(len(song_keys), {{ option.setting("alpha") }}) AS weight,
            unnest(song_keys) AS song_key
        FROM {{ store }}.histories
        JOIN word_listeners USING (user_key)
        WHERE word {{ "=" if is_first else "<>" }} 0
    )
    GROUP BY {{ "summed_key UNION ALL" if is_first else "word, summed_key" }}
{% endfor %}
),

packed_terms AS (
    SELECT
        asker AS user_key,
        song_key,
        heard_weight AS weight,
        {{ option.similarity("coalesce(weights, shared)", "heard_listeners", "listeners") }} AS similarity
    FROM (
        SELECT *, ((counters >> shift) & mask)::BIGINT AS shared
        FROM word_sums
        JOIN {{ store }}.song_counts ON song_key = summed_key::INTEGER
        -- Every song has a listener. Asking keeps this join, which multiplies rows, the last one.
        JOIN lanes ON lanes.word = CASE WHEN listeners > 0 THEN word_sums.word END
    )
    WHERE shared > 0
),
