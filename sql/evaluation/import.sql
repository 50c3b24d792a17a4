{% macro exported(name) -%}
read_parquet({{ (folder / name) | exact_path | literal }}, hive_partitioning = false)
{%- endmacro %}
-- The files of export.sql. Their keys are those of the store that they came from.
CREATE TEMP VIEW all_songs AS SELECT * EXCLUDE (is_heard, passes) FROM {{ exported("songs.parquet") }} WHERE is_heard;
CREATE TEMP VIEW passing_songs AS SELECT song_id FROM {{ exported("songs.parquet") }} WHERE passes;
CREATE TEMP VIEW all_histories AS FROM {{ exported("histories.parquet") }};

-- Only songs that nobody has heard. If the metadata names just the heard songs, one with no
-- listener in training is sure to be in a hidden listen.
CREATE TEMP VIEW all_new_songs AS SELECT * EXCLUDE (is_heard, passes) FROM {{ exported("songs.parquet") }} WHERE NOT is_heard;

-- One row per user and song heard.
CREATE TEMP VIEW all_listens AS
SELECT user_id, song_id, play_count
FROM (SELECT user_id, unnest(song_keys) AS song_key, unnest(play_counts) AS play_count FROM all_histories)
JOIN all_songs USING (song_key);

-- One row per play with a time or a session.
CREATE TEMP VIEW all_events AS
SELECT user_id, song_id, timeline.*
FROM {{ exported("timeline.parquet") }} AS timeline
JOIN all_histories USING (user_key)
JOIN all_songs USING (song_key);
