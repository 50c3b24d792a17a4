-- Bounds on every song's sum of Jaccards, for one asker, without counting any pair.
--
-- With c shared listeners, n listeners of the heard song and m of the candidate, let
-- x = c / (n + m). Jaccard is x / (1 - x), and x <= 1/2. So if S is the sum of x over the heard
-- songs, the sum of Jaccards lies between S and S / (1 - min(S, 1/2)).
-- For a fixed m, S is a sum of one weight per listener of the candidate, which takes one pass.
-- The pass is made for a few values of m at once. Between two of them, 1/S and m * S are concave
-- in m, so interpolating the first bounds S from above, and the second from below.
{% set most = state.sizes.most_listeners %}
{% set anchors = [0, most // 100 + 1, most // 10 + 2, most + 3] %}

-- Adding up one wide number is twice as fast as adding up four. So each anchor's weights are
-- rounded up to whole units, small enough for any S to fit in 31 bits, and laid side by side.
units AS (
    SELECT
{% for anchor in anchors %}
        sum(listeners / (listeners + {{ anchor }})) / (2147483000 - sum(listeners)) AS unit_{{ loop.index0 }},
{% endfor %}
    FROM heard
),

heard_weights AS (
    SELECT
        song_key,
{% for anchor in anchors %}
        (ceil(1 / (listeners + {{ anchor }}) / unit_{{ loop.index0 }})::HUGEINT << {{ 32 * loop.index0 }}) {{ "AS weights" if loop.last else "+" }}
{% endfor %}
    FROM heard, units
),

listener_weights AS (
    SELECT user_key, sum(weights) AS weights
    FROM {{ store }}.listens
    JOIN heard_weights USING (song_key)
    GROUP BY user_key
),

-- The remainder changes no key. It shows the planner that the keys fit in an array.
packed_sums AS (
    SELECT song_key::UINTEGER % {{ state.sizes.song_keys }} AS summed_key, sum(weights) AS packed
    FROM (
        SELECT unnest(song_keys) AS song_key, weights
        FROM {{ store }}.histories
        JOIN listener_weights USING (user_key)
    )
    GROUP BY summed_key
),

-- One row per song: S at the anchors on either side of its listeners.
bracketed_sums AS (
    SELECT
        song_key,
        listeners,
        {% for anchor in anchors[1:-1] %}(listeners >= {{ anchor }})::INTEGER{{ " + " if not loop.last }}{% endfor %} AS bracket,
        ((packed >> (32 * bracket)) & 18446744073709551615)::BIGINT AS both_sums,
{% for side, offset, bits in (("low", 0, "both_sums & 4294967295"), ("high", 1, "both_sums >> 32")) %}
        CASE bracket {% for n in range(3) %}WHEN {{ n }} THEN {{ anchors[n + offset] }} {% endfor %}END AS m_{{ side }},
        CASE bracket {% for n in range(3) %}WHEN {{ n }} THEN unit_{{ n + offset }} {% endfor %}END AS unit_{{ side }},
        ({{ bits }}) * unit_{{ side }} AS sum_{{ side }},
{% endfor %}
    FROM packed_sums
    JOIN {{ store }}.song_counts ON song_key = summed_key::INTEGER
    CROSS JOIN units
),

bounded_sums AS (
    SELECT user_key, song_key, at_least, most_sum / (1 - least(most_sum, 0.5)) AS at_most
    FROM (
        SELECT
            song_key,
            (listeners - m_low) / (m_high - m_low) AS along,
            1 / ((1 - along) / sum_low + along / sum_high) AS most_sum,
            -- Less the most that rounding up can have added.
            ((1 - along) * m_low * sum_low + along * m_high * sum_high) / listeners
                / (1 + unit_low * ({{ most }} + m_high)) AS at_least
        FROM bracketed_sums
    )
    CROSS JOIN askers
),
