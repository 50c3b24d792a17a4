-- Gives the scratch store's songs their artists, from the file of export.sql.
UPDATE {{ store }}.catalogue
SET artist_key = exported.artist_key
FROM read_parquet({{ (folder / "songs.parquet") | exact_path | literal }}, hive_partitioning = false)
    AS exported
WHERE exported.song_id = catalogue.song_id;
