-- One row per user of the relation songrec_askers and heard song. Play counts take as long to read
-- as the songs, so they are read only if they count.
CREATE OR REPLACE TEMP TABLE songrec_plays AS
SELECT asker, unnest(song_keys) AS song_key, {{ "unnest(play_counts)" if is_weighted else 1 }} AS play_count
FROM {{ store }}.histories
JOIN songrec_askers USING (user_key);
