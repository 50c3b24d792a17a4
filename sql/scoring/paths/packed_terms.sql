{% from "method/3_similarity.sql" import formula, listener_weight, overlap %}
{% from "scoring/parameters.sql" import BY_NAME, MODEL %}
-- What method_terms gives, faster for one asker on large data.
--
-- Popular songs share listeners with nearly the same songs, and a group costs far more than an
-- addition. So their counters are lanes of one wide number, a word, and are added up together.
{% set word_bits = 126 - state.sizes.listener_limit.bit_length() %}
CREATE OR REPLACE MACRO {{ store }}.packed_terms(heard, {{ MODEL }}) AS TABLE
WITH lanes AS MATERIALIZED (
    SELECT
        asker,
        song_key AS heard_key,
        listeners AS heard_listeners,
        weight,
        CASE WHEN is_packed THEN bits_before // {{ word_bits }} ELSE bits_before END::INTEGER AS word,
        CASE WHEN is_packed THEN bits_before % {{ word_bits }} ELSE 0 END AS shift,
        (1::BIGINT << bits) - 1 AS mask
    FROM (
        SELECT
            *,
            -- rp3beta adds up fractions, so each of its songs has a word to itself.
            listeners >= {{ state.listeners_to_pack }} AND measure <> 'rp3beta' AS is_packed,
            sum(bits) OVER (ORDER BY listeners DESC, song_key) - bits AS bits_before
        FROM (SELECT *, length(bin(listeners)) AS bits FROM query_table(heard))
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
        {{ "0" if is_first else "word" }} AS word,
        song_key::UINTEGER % {{ state.sizes.key_limit }} AS summed_key,
        CASE WHEN measure = 'rp3beta' THEN count(*) ELSE sum(ones) END AS counters,
        {{ overlap(BY_NAME, otherwise="NULL") }} AS weights
    FROM (
        SELECT
            word,
            ones,
            {{ listener_weight("alpha") }} AS listener_weight,
            unnest(song_keys) AS song_key
        FROM {{ store }}.histories
        JOIN word_listeners USING (user_key)
        WHERE word {{ "=" if is_first else "<>" }} 0
    )
    GROUP BY {{ "summed_key UNION ALL" if is_first else "word, summed_key" }}
{% endfor %}
)

SELECT
    asker, heard_key, song_key, shared AS shared_listeners, weight,
    {{ formula(BY_NAME, "coalesce(weights, shared)", "heard_listeners", "listeners") | indent }} AS similarity
FROM (
    SELECT *, ((counters >> shift) & mask)::BIGINT AS shared
    FROM word_sums
    JOIN {{ store }}.song_counts ON song_key = summed_key::INTEGER
    -- The shift gives 0. Needing it keeps this join, which multiplies rows, the last one.
    JOIN lanes ON lanes.word = word_sums.word + (listeners >> 31)
)
WHERE shared > 0;
