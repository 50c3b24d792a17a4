{% from "evaluation/hiding.sql" import is_before, sample_and_rows %}
{% set before = is_before("%s::TIMESTAMP" % time | string | literal) %}
-- The relations of split.sql, when the plays from a time on are hidden.
CREATE TEMP VIEW {{ stage }}_events AS FROM {{ events }} WHERE {{ before }};

-- One row per listen with such plays.
CREATE TEMP TABLE {{ stage }}_pairs AS
SELECT user_id, song_id, sum(play_count) AS later_plays
FROM {{ events }} SEMI JOIN {{ kept }} USING (user_id, song_id)
WHERE NOT {{ before }}
GROUP BY user_id, song_id;

-- A replay keeps its earlier plays. A play with no time counts as an earlier one.
CREATE TEMP VIEW {{ stage }}_training AS
SELECT user_id, song_id, (play_count - coalesce(later_plays, 0))::BIGINT AS play_count
FROM {{ kept }} AS listens
LEFT JOIN {{ stage }}_pairs USING (user_id, song_id)
WHERE listens.play_count > coalesce(later_plays, 0);

{{ sample_and_rows(stage, protocol, seed) }}
