{% from "method/1_listeners.sql" import weight %}
{% from "method/5_rank.sql" import best_first %}
{% from "method/other_terms.sql" import boosted with context %}
{% set song_keys = state.sizes.song_keys %}
-- The lists of askers `first` to `last`, as `recommend` ranks them: one row per asker and place.
INSERT INTO test_lists
-- Here an asker's key is the first of their slots, of which each song has one.
WITH heard AS (
    SELECT
        (asker - {{ first }})::BIGINT * {{ song_keys }} AS asker,
        song_key,
        {{ weight(model.weighting) }} AS weight
    FROM known_plays
    WHERE known_plays.asker BETWEEN {{ first }} AND {{ last }}
),

terms AS (
    SELECT asker, pair_similarities.song_key, weight, similarity
    FROM pair_similarities
    JOIN heard ON heard.song_key = heard_key
{% if model.artist_boost %}
    UNION ALL
    SELECT asker, song_key, weight, similarity
    FROM ({{ boosted("heard", model.artist_boost, "false") | indent(8) }})
{% endif %}
),

-- One row per slot with a term. The remainder changes nothing, but shows the planner the range,
-- so that it adds in an array where most slots are used.
slot_sums AS MATERIALIZED (
    SELECT
        (asker + song_key)::UINTEGER{{ " %% %d" % ((last - first + 1) * song_keys) if is_dense }} AS slot,
        sum(weight * similarity) AS total
    FROM terms
    GROUP BY slot
),

sums AS NOT MATERIALIZED (
    SELECT (slot // {{ song_keys }})::INTEGER AS place, slot, total FROM slot_sums
),

-- One row per asker: the nth sum, less a margin for rounding. Not above 0 if the list needs filling.
cuts AS MATERIALIZED (
    SELECT
        place,
        coalesce(max(total, {{ n }})[{{ n }}], 0) * (1 - 1e-9) - 2e-12 AS cut,
        count(*) + {{ n }} AS depth
    FROM sums
    GROUP BY place
),

contenders AS MATERIALIZED (
    SELECT place, (slot % {{ song_keys }})::INTEGER AS song_key, total
    FROM sums
    JOIN cuts USING (place)
    WHERE total >= cut OR cut <= 0
),

fillers AS (
    SELECT place, song_key, 0 AS total
    FROM {{ store }}.song_counts
    JOIN (FROM cuts WHERE cut <= 0) ON popularity_rank <= depth
    ANTI JOIN contenders USING (place, song_key)
)

SELECT
    place + {{ first }} AS asker,
    row_number() OVER (PARTITION BY place ORDER BY {{ best_first("total", is_plain) }}) AS rank,
    song_key
FROM (FROM contenders WHERE isfinite(total) UNION ALL FROM fillers)
JOIN {{ store }}.song_counts USING (song_key)
QUALIFY rank <= {{ n }};
