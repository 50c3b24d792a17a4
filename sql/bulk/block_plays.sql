{% from "method/recency.sql" import recent_weights with context %}
-- One row per user of the relation songrec_askers and heard song. Play counts take as long to read
-- as the songs, so they are read only if they count.
CREATE OR REPLACE TEMP TABLE songrec_plays AS
WITH played AS (
    SELECT asker, unnest(song_keys) AS song_key, {{ 1 if model.weighting == "none" else "unnest(play_counts)" }} AS play_count
    FROM {{ store }}.histories
    JOIN songrec_askers USING (user_key)
)

{% if is_recent %}
SELECT asker, song_key, weight AS play_count
FROM ({{ recent_weights("played", store ~ ".timeline JOIN songrec_askers USING (user_key)", model.weighting) }});
{% else %}
FROM played;
{% endif %}
