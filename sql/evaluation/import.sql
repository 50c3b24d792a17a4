-- One row per user and song heard, from the files of export.sql.
CREATE TEMP VIEW all_listens AS
SELECT user_id, song_id, play_count
FROM (
    SELECT user_id, unnest(song_keys) AS song_key, unnest(play_counts) AS play_count
    FROM read_parquet({{ (folder / "histories.parquet") | exact_path | literal }}, hive_partitioning = false)
)
JOIN read_parquet({{ (folder / "songs.parquet") | exact_path | literal }}, hive_partitioning = false)
    USING (song_key);
