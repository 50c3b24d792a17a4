-- One row per listen of a random share of the songs.
CREATE TEMP TABLE sampled_listens AS
FROM {{ listens }} SEMI JOIN (FROM song_draws WHERE draw < {{ share | literal }}) USING (song_id);
