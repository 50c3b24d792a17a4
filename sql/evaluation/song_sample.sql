{% from "evaluation/hiding.sql" import song_draw %}
-- One row per listen of a random share of the songs.
CREATE TEMP TABLE sampled_listens AS
FROM {{ listens }} SEMI JOIN (FROM song_draws WHERE draw < {{ share | literal }}) USING (song_id);

-- The same share of the new songs.
CREATE TEMP VIEW sampled_new_songs AS FROM all_new_songs WHERE {{ song_draw(seed) }} < {{ share | literal }};
