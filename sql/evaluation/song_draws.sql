-- One row per song, with a number from 0 to 1 that the seed decides.
CREATE TEMP TABLE song_draws AS
SELECT song_id, md5_number('song:{{ seed }}:' || song_id) / pow(2, 128) AS draw
FROM {{ listens }}
GROUP BY song_id;

-- One row: how many songs there are, and how many steps it takes to count all their pairs.
SELECT (SELECT count(*) FROM song_draws), coalesce(sum(songs * songs), 0)
FROM (SELECT count(*) AS songs FROM {{ listens }} GROUP BY user_id);
