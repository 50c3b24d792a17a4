{% set per_user = ("precision", "recall", "ndcg", "map", "hit_rate", "mrr", "hit_mrr", "novelty") %}
-- One row: how well the lists of the askers find their hidden songs. Each metric but coverage
-- is a mean over askers, and its margin is half the width of a 95% confidence interval.
WITH hits AS (
    SELECT asker, rank, row_number() OVER (PARTITION BY asker ORDER BY rank) AS hits_so_far
    FROM test_lists
    SEMI JOIN hidden_plays USING (asker, song_key)
),

user_hits AS (
    SELECT
        asker,
        count(*) AS hits,
        min(rank) AS first_hit,
        sum(1 / log2(rank + 1)) AS gain,
        sum(hits_so_far / rank) AS precisions
    FROM hits
    GROUP BY asker
),

-- One row per number of hits that a list could have: its gain if they all came first.
ideal_gains AS (
    SELECT rank AS findable, sum(1 / log2(rank + 1)) OVER (ORDER BY rank) AS ideal_gain
    FROM generate_series(1, {{ n }}) AS ranks (rank)
),

-- A new song counts as having half a listener, as it does for the boost.
user_novelty AS (
    SELECT asker, avg(log2({{ state.sizes.users }} / greatest(listeners, 0.5::DOUBLE))) AS novelty
    FROM test_lists
    LEFT JOIN {{ store }}.song_counts USING (song_key)
    GROUP BY asker
),

user_metrics AS MATERIALIZED (
    SELECT
        user_id,
        cluster,
        coalesce(hits, 0) / {{ n }} AS "precision",
        coalesce(hits, 0) / {{ "findable" if protocol.caps_recall else "hidden" }} AS recall,
        coalesce(gain, 0) / ideal_gain AS ndcg,
        coalesce(precisions, 0) / findable AS "map",
        (hits IS NOT NULL)::INTEGER AS hit_rate,
        coalesce(1 / first_hit, 0) AS mrr,
        coalesce((1 + 1 / first_hit) / 2, 0) AS hit_mrr,
        novelty
    FROM test_askers
    JOIN ideal_gains ON findable = least(hidden, {{ n }})
    LEFT JOIN user_hits USING (asker)
    LEFT JOIN user_novelty USING (asker)
),

means AS (
    SELECT {% for metric in per_user %}avg("{{ metric }}") AS "{{ metric }}", {% endfor %}count(*) AS cases,
        count(DISTINCT user_id) AS users
    FROM user_metrics
),

-- One row per cluster of askers, who are not independent: how far they are from the mean together.
deviations AS (
    SELECT
{% for metric in per_user %}
        sum(own."{{ metric }}" - means."{{ metric }}") AS {{ metric }}_deviation,
        count(own."{{ metric }}") AS {{ metric }}_askers,
{% endfor %}
    FROM user_metrics AS own, means
    GROUP BY cluster
),

margins AS (
    SELECT
{% for metric in per_user %}
        1.96 * stddev_samp({{ metric }}_deviation) * sqrt(count({{ metric }}_deviation)) / sum({{ metric }}_askers)
            AS {{ metric }}_margin,
{% endfor %}
    FROM deviations
)

-- Rounded, because sums differ in their last bits from run to run.
SELECT
    users,{{ " cases," if protocol.hides == "sessions" }}
    {{ n }} AS "at",
{% for metric in per_user %}
    round("{{ metric }}", 10) AS "{{ metric }}",
{% endfor %}
    (SELECT count(DISTINCT song_key) FROM test_lists JOIN {{ store }}.song_counts USING (song_key) WHERE listeners > 0) / {{ state.sizes.songs }} AS coverage,
{% for metric in per_user %}
    round({{ metric }}_margin, 10) AS {{ metric }}_margin,
{% endfor %}
FROM means, margins
