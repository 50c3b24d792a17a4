{% from "method/3_similarity.sql" import formula %}
-- One row per heard song and candidate. `source` is where the model's similarities come from.
-- Minus infinity from each song to itself keeps what an asker has heard off their list.
CREATE OR REPLACE TEMP TABLE pair_similarities AS
SELECT song_key AS heard_key, song_key, '-infinity'::DOUBLE AS similarity
FROM {{ store }}.song_counts
{% if source == "counts" %}
UNION ALL
SELECT
    heard_key,
    song_key,
    {{ formula(
        model.values(),
        "overlap_%d" % alphas.index(model.alpha) if model.measure == "rp3beta" else "shared_listeners",
        "heard_listeners", "listeners"
    ) }}
FROM pair_counts
{% elif source %}
UNION ALL
SELECT song_key, other_key, similarity
FROM {{ "ease_weights" if source == "weights" else store ~ ".neighbours" }}
WHERE rank BETWEEN 1 AND {{ k }}
{% endif %};
