{% from "evaluation/hiding.sql" import is_before, sample_and_rows %}
{% set before = is_before("%s::TIMESTAMP" % time | string | literal) %}
-- The relations of split.sql, when the plays from a time on are hidden.
CREATE TEMP VIEW {{ stage }}_events AS FROM {{ events }} WHERE {{ before }};

-- One row per listen with such plays. In two steps, so that fewer hash tables are in memory at once.
CREATE TEMP TABLE {{ stage }}_later AS
SELECT user_id, song_id, sum(play_count) AS later_plays FROM {{ events }} WHERE NOT {{ before }} GROUP BY user_id, song_id;

CREATE TEMP TABLE {{ stage }}_pairs AS
SELECT user_id, song_id, later_plays, play_count > later_plays AS is_replay
FROM {{ kept }} JOIN {{ stage }}_later USING (user_id, song_id);

DROP TABLE {{ stage }}_later;

-- A replay keeps its earlier plays. A play with no time counts as an earlier one.
CREATE TEMP VIEW {{ stage }}_training AS
SELECT user_id, song_id, (play_count - coalesce(later_plays, 0))::BIGINT AS play_count
FROM {{ kept }} AS listens
LEFT JOIN {{ stage }}_pairs USING (user_id, song_id)
WHERE listens.play_count > coalesce(later_plays, 0);

{{ sample_and_rows(stage, protocol, seed, "WHERE NOT is_replay") }}
