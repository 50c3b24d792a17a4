{# Gives `contenders`: the few candidates that could make a list by plain Jaccard. Only their pairs
   then need counting. The answer is the same without this step.

   With c shared listeners, n listeners of the heard song and m of the candidate, let
   x = c / (n + m). Jaccard is x / (1 - x), and x <= 1/2. So if S is the weighted sum of x over the
   heard songs, and w the least weight, the sum of Jaccards lies between S and S / (1 - min(S / w, 1/2)).
   For a fixed m, S is a sum of one number per listener of the candidate, which takes one pass.
   The pass is made for four values of m, the anchors. Between two of them, 1/S and m * S are concave
   in m, so interpolating the first bounds S from above, and the second from below. #}
{% from "method/choose.sql" import depending_on %}
{% set most = state.sizes.listener_limit %}
{% set anchors = [0, most // 100 + 1, most // 10 + 2, most + 3] %}
{% set per_asker = "GROUP BY asker" if many else "" %}
{% set same_asker = "USING (asker)" if many else "ON true" %}
{% macro by_bracket(values) %}CASE bracket WHEN 0 THEN {{ values[0] }} WHEN 1 THEN {{ values[1] }} ELSE {{ values[2] }} END{% endmacro %}
-- A shortcut: bounds on every song's sum, from one pass over the listeners of the heard songs.
-- Adding up one wide number is twice as fast as adding up four. So the four are rounded up to whole
-- units, small enough for any sum to fit in 31 bits, and laid side by side.
units AS MATERIALIZED (
    SELECT
        {{ asker }}min(weight) AS least_weight,
{% for anchor in anchors %}
        sum(weight * listeners / (listeners + {{ anchor }})) / (2147483000 - sum(listeners)) AS unit_{{ loop.index0 }},
{% endfor %}
    FROM heard {{ per_asker }}
),

listener_sums AS (
    SELECT {{ asker }}user_key, sum(packed) AS packed
    FROM {{ store }}.listens
    JOIN (
        SELECT
            {{ asker }}song_key,
{% for anchor in anchors %}
            (ceil(weight / (listeners + {{ anchor }}) / unit_{{ loop.index0 }})::HUGEINT << {{ 32 * loop.index0 }}) {{ "AS packed" if loop.last else "+" }}
{% endfor %}
        FROM heard JOIN units {{ same_asker }}
    ) USING (song_key)
    GROUP BY {{ asker }}user_key
),

song_sums AS (
    -- The remainder changes no key. It shows the planner that the keys fit in an array.
    SELECT {{ asker }}song_key::UINTEGER % {{ state.sizes.key_limit }} AS summed_key, sum(packed) AS packed
    FROM (SELECT {{ asker }}unnest(song_keys) AS song_key, packed FROM {{ store }}.histories JOIN listener_sums USING (user_key))
    GROUP BY {{ asker }}song_key::UINTEGER % {{ state.sizes.key_limit }}
),

-- One row per candidate: its sums at the anchors on either side of its listeners.
bracketed AS (
    SELECT
        {{ asker }}song_key, listeners, {{ "artist_group, " if filters.max_per_artist }}least_weight,
        ((packed >> (32 * bracket)) & 18446744073709551615)::BIGINT AS both_sums,
        {{ by_bracket(anchors[:3]) }} AS m_low,
        {{ by_bracket(anchors[1:]) }} AS m_high,
        {{ by_bracket(["unit_0", "unit_1", "unit_2"]) }} AS unit_low,
        {{ by_bracket(["unit_1", "unit_2", "unit_3"]) }} AS unit_high
    FROM song_sums
    JOIN (
        SELECT *, (listeners >= {{ anchors[1] }})::INTEGER + (listeners >= {{ anchors[2] }})::INTEGER AS bracket FROM candidates
    ) ON song_key = summed_key::INTEGER
    JOIN units {{ same_asker }}
    ANTI JOIN hidden USING ({{ asker }}song_key)
),

bounds AS MATERIALIZED (
    SELECT
        {{ asker }}song_key, {{ "artist_group, " if filters.max_per_artist }}
        -- Less the most that rounding up can have added.
        ((1 - along) * m_low * sum_low + along * m_high * sum_high) / listeners
            / (1 + unit_low * ({{ most }} + m_high) / least_weight) AS at_least,
        1 / greatest((1 - along) / sum_low + along / sum_high - 1 / least_weight, ((1 - along) / sum_low + along / sum_high) / 2) AS at_most
    FROM (
        SELECT
            *, (both_sums & 4294967295) * unit_low AS sum_low, (both_sums >> 32) * unit_high AS sum_high,
            (listeners - m_low) / (m_high - m_low) AS along
        FROM bracketed
    )
),

-- A sum that n songs are sure to reach, less a margin for rounding. NULL if there are too few.
cuts AS (
    SELECT {{ asker }}max(at_least, {{ n | literal }})[{{ n | literal }}] * (1 - 1e-9) - 2e-12 AS cut
    FROM (
{% call(is_capped) depending_on(given(filters.max_per_artist)) %}
        SELECT {{ asker }}{{ "unnest(max(at_least, least(%s, %s)))" % (filters.max_per_artist | literal, n | literal) if is_capped else "at_least" }} AS at_least
        FROM bounds
{% if has_artists %}
        -- A stand-in's bounds count its likeness to itself.
        ANTI JOIN heard USING (song_key)
{% endif %}
{% if is_capped %}
        GROUP BY {{ asker }}artist_group
{% endif %}
{% endcall %}
    ) {{ per_asker }}
),

contenders AS MATERIALIZED (
    SELECT {{ asker }}song_key FROM bounds
    WHERE (at_most < (SELECT cut FROM cuts{{ " WHERE cuts.asker = bounds.asker" if many }})) IS NOT TRUE
)
