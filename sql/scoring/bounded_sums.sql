-- Bounds on every song's sum of Jaccards, for one asker, without counting any pair.
--
-- With c shared listeners, n listeners of the heard song and m of the candidate, let
-- x = c / (n + m). Jaccard is x / (1 - x), and x <= 1/2. So if S is the sum of x over the heard
-- songs, the sum of Jaccards lies between S and S / (1 - min(S, 1/2)).
-- For a fixed m, S is a sum of one weight per listener of the candidate, which takes one pass.
-- The pass is made for a few values of m at once. Between two of them, 1/S and m * S are concave
-- in m, so interpolating the first bounds S from above, and the second from below.
{% set most = state.sizes.most_listeners %}
{% set anchors = [0, most / 100, most / 10, most + 1] %}
listener_weights AS (
    SELECT
        listens.user_key,
{% for anchor in anchors %}
        sum(1 / (listeners + {{ anchor }}::DOUBLE)) AS weight_{{ loop.index }}{{ "," if not loop.last }}
{% endfor %}
    FROM {{ store }}.listens
    JOIN heard USING (song_key)
    GROUP BY listens.user_key
),

anchored_sums AS (
    SELECT
        -- The remainder changes no key. It shows the planner that the keys fit in an array.
        (song_key::UINTEGER % {{ state.sizes.song_keys }})::INTEGER AS song_key,
{% for anchor in anchors %}
        sum(weight_{{ loop.index }}) AS sum_{{ loop.index }}{{ "," if not loop.last }}
{% endfor %}
    FROM (
        SELECT unnest(song_keys) AS song_key, COLUMNS('weight_')
        FROM {{ store }}.histories
        JOIN listener_weights USING (user_key)
    )
    GROUP BY ALL
),

bracketed_sums AS (
    SELECT
        song_key,
        listeners,
{% for name, values, offset in (
    ("m_low", anchors, 0), ("m_high", anchors, 1), ("sum_low", none, 0), ("sum_high", none, 1)
) %}
        CASE
{% for number in range(anchors | length - 1) %}
            WHEN listeners < {{ anchors[number + 1] }} THEN {{ values[number + offset] ~ "::DOUBLE" if values else "sum_" ~ (number + offset + 1) }}
{% endfor %}
        END AS {{ name }},
{% endfor %}
        (listeners - m_low) / (m_high - m_low) AS along,
        1 / ((1 - along) / sum_low + along / sum_high) AS most_sum
    FROM anchored_sums
    JOIN {{ store }}.song_counts USING (song_key)
),

bounded_sums AS (
    SELECT
        (SELECT user_key FROM askers) AS user_key,
        song_key,
        ((1 - along) * m_low * sum_low + along * m_high * sum_high) / listeners AS at_least,
        most_sum / (1 - least(most_sum, 0.5)) AS at_most
    FROM bracketed_sums
),
