{% from "method/recency.sql" import recent_weights with context %}
-- known_plays, weighed by the times of the plays that are not hidden.
CREATE OR REPLACE TEMP TABLE recent_plays AS
SELECT asker, song_key, weight AS play_count FROM ({{ recent_weights("known_plays", "known_events", weighting) }})
ORDER BY asker;

-- One row: the askers with no play that counts, and all askers.
SELECT count(*) FILTER (most = 0), count(*) FROM (SELECT max(play_count) AS most FROM recent_plays GROUP BY asker);
