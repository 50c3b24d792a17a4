-- Only the songs of export_passing.sql get a location, so `playable` stands for all its filters.
INSERT INTO {{ store }}.details (song_id, location, is_current)
SELECT song_id, '', true
FROM read_parquet({{ (folder / "passing.parquet") | exact_path | literal }}, hive_partitioning = false);
