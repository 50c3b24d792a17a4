{% from "evaluation/hiding.sql" import song_draw %}
-- One row per song.
CREATE TEMP TABLE song_draws AS
SELECT song_id, {{ song_draw(seed) }} AS draw
FROM {{ listens }}
GROUP BY song_id;

-- One row: how many songs there are, and how many steps it takes to count all their pairs.
SELECT (SELECT count(*) FROM song_draws), coalesce(sum(songs * songs), 0)
FROM (SELECT count(*) AS songs FROM {{ listens }} GROUP BY user_id);
