{% from "method/3_similarity.sql" import listener_weight %}
-- One row per song that askers `first` to `last` have heard and other song that shares a listener
-- with it. It serves every measure, and rp3beta for each of `alphas`.
CREATE OR REPLACE TEMP TABLE pair_counts AS
WITH co_listens AS (
    SELECT
        listens.song_key AS heard_key,
{% for alpha in alphas %}
        {{ listener_weight(alpha) }} AS weight_{{ loop.index0 }},
{% endfor %}
        unnest(song_keys) AS song_key
    FROM {{ store }}.histories
    JOIN {{ store }}.listens USING (user_key)
    WHERE listens.song_key IN (
        SELECT song_key FROM known_plays WHERE asker BETWEEN {{ first }} AND {{ last }}
    )
),

counted AS (
    SELECT
        heard_key,
        song_key,
{% for alpha in alphas %}
        sum(weight_{{ loop.index0 }}) AS overlap_{{ loop.index0 }},
{% endfor %}
        count(*)::INTEGER AS shared_listeners
    FROM co_listens
    WHERE song_key <> heard_key
    GROUP BY heard_key, song_key
)

SELECT counted.*, heard.listeners AS heard_listeners, song.listeners
FROM counted
JOIN {{ store }}.song_counts AS heard ON heard.song_key = heard_key
JOIN {{ store }}.song_counts AS song ON song.song_key = counted.song_key
-- In this order, the sums that a heard song adds to lie close together.
ORDER BY heard_key, counted.song_key;
