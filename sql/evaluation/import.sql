{% macro exported(name) -%}
read_parquet({{ (folder / name) | exact_path | literal }}, hive_partitioning = false)
{%- endmacro %}
-- The files of export.sql. Their keys are those of the store that they came from.
CREATE TEMP VIEW all_songs AS FROM {{ exported("songs.parquet") }};
CREATE TEMP VIEW all_histories AS FROM {{ exported("histories.parquet") }};
CREATE TEMP VIEW all_tracks AS FROM {{ exported("tracks.parquet") }};
CREATE TEMP VIEW all_mismatches AS FROM {{ exported("mismatches.parquet") }};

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
