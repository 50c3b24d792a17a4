{% from "method/recency.sql" import recent_plays, timeline_of with context %}
-- One row per user of the relation songrec_askers and heard song. Play counts take as long to read
-- as the songs, so they are read only if they count.
CREATE OR REPLACE TEMP TABLE songrec_plays AS
WITH played AS (
    SELECT asker, unnest(song_keys) AS song_key, {{ 1 if weighting == "none" else "unnest(play_counts)" }} AS play_count
    FROM {{ store }}.histories
    JOIN songrec_askers USING (user_key)
)

{% if recency %}
{{ recent_plays("played", timeline_of("songrec_askers"), weighting, recency.get("half_life") | literal, recency.get("since") | literal) }};
{% else %}
FROM played;
{% endif %}
