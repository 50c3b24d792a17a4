{% from "method/next/4_seeds.sql" import recency %}
{# Plays too old to be seeds still tell these filters what was heard. #}
{% set reach = "NULL" if filters.get("new_artists") or filters.get("hide_duplicates") else sequence.LATEST_PLAYS %}
-- One row per case and song played before it, with the song's weight as the play count.
CREATE OR REPLACE TEMP TABLE known_plays AS
SELECT cases.asker, song_key, sum({{ recency("back", model) }}) AS play_count
FROM (SELECT asker, unnest(range(least(plays_before, {{ reach }}))) AS back FROM scored_steps) AS cases
JOIN scored_steps AS earlier ON earlier.asker = cases.asker - 1 - back
GROUP BY ALL
ORDER BY cases.asker;
