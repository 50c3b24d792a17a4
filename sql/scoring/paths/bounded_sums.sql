{% macro by_bracket(values) -%}
CASE bracket WHEN 0 THEN {{ values[0] }} WHEN 1 THEN {{ values[1] }} ELSE {{ values[2] }} END
{%- endmacro %}

{% macro definition(name, of_one) %}
-- Bounds on every song's sum of Jaccards with the heard songs, without counting any pair.
--
-- With c shared listeners, n listeners of the heard song and m of the candidate, let
-- x = c / (n + m). Jaccard is x / (1 - x), and x <= 1/2. So if S is the sum of x over the heard
-- songs, the sum of Jaccards lies between S and S / (1 - min(S, 1/2)).
-- For a fixed m, S is a sum of one weight per listener of the candidate, which takes one pass.
-- The pass is made for a few values of m at once. Between two of them, 1/S and m * S are concave
-- in m, so interpolating the first bounds S from above, and the second from below.
{% set most = state.sizes.listener_limit %}
{% set anchors = [0, most // 100 + 1, most // 10 + 2, most + 3] %}
CREATE OR REPLACE MACRO {{ store }}.{{ name }}(heard) AS TABLE
WITH
-- Adding up one wide number is twice as fast as adding up four. So each anchor's weights are
-- rounded up to whole units, small enough for any S to fit in 31 bits, and laid side by side.
units AS MATERIALIZED (
    SELECT
        asker,
{% for anchor in anchors %}
        sum(listeners / (listeners + {{ anchor }}))
            / (2147483000 - sum(listeners)) AS unit_{{ loop.index0 }},
{% endfor %}
    FROM query_table(heard)
    GROUP BY asker
),

heard_weights AS (
    SELECT
        asker,
        song_key,
{% for anchor in anchors %}
        (ceil(1 / (listeners + {{ anchor }}) / unit_{{ loop.index0 }})::HUGEINT
            << {{ 32 * loop.index0 }}) {{ "AS weights" if loop.last else "+" }}
{% endfor %}
    FROM query_table(heard)
    JOIN units USING (asker)
),

listener_weights AS (
    SELECT {{ "any_value" if of_one }}(asker) AS asker, listener, sum(weights) AS weights
    FROM (SELECT song_key, user_key AS listener FROM {{ store }}.listens)
    JOIN heard_weights USING (song_key)
    GROUP BY ALL
),

packed_sums AS (
    SELECT
{% if of_one %}
        (SELECT asker FROM units) AS asker,
        -- The remainder changes no key. It shows the planner that the keys fit in an array.
        song_key::UINTEGER % {{ state.sizes.key_limit }} AS summed_key,
{% else %}
        asker,
        song_key AS summed_key,
{% endif %}
        sum(weights) AS packed
    FROM (
        SELECT asker, unnest(song_keys) AS song_key, weights
        FROM {{ store }}.histories
        JOIN listener_weights ON listener = user_key
    )
    GROUP BY {{ "asker, " if not of_one }}summed_key
),

-- One row per asker and song: its sums at the anchors on either side of its listeners.
bracketed_sums AS (
    SELECT
        asker,
        song_key,
        listeners,
        ((packed >> (32 * bracket)) & 18446744073709551615)::BIGINT AS both_sums,
        {{ by_bracket(anchors[:3]) }} AS m_low,
        {{ by_bracket(anchors[1:]) }} AS m_high,
        {{ by_bracket(["unit_0", "unit_1", "unit_2"]) }} AS unit_low,
        {{ by_bracket(["unit_1", "unit_2", "unit_3"]) }} AS unit_high
    FROM packed_sums
    JOIN (
        SELECT *, (listeners >= {{ anchors[1] }})::INTEGER + (listeners >= {{ anchors[2] }})::INTEGER AS bracket
        FROM {{ store }}.song_counts
    ) ON song_key = summed_key::INTEGER
    JOIN units USING (asker)
),

anchored_sums AS (
    SELECT
        *,
        (both_sums & 4294967295) * unit_low AS sum_low,
        (both_sums >> 32) * unit_high AS sum_high,
        (listeners - m_low) / (m_high - m_low) AS along
    FROM bracketed_sums
)

SELECT asker, song_key, at_least, most_sum / (1 - least(most_sum, 0.5)) AS at_most
FROM (
    SELECT
        asker,
        song_key,
        1 / ((1 - along) / sum_low + along / sum_high) AS most_sum,
        -- Less the most that rounding up can have added.
        ((1 - along) * m_low * sum_low + along * m_high * sum_high) / listeners
            / (1 + unit_low * ({{ most }} + m_high)) AS at_least
    FROM anchored_sums
);
{% endmacro %}
{{ definition("bounded_sums", of_one=false) }}
