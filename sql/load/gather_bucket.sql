{% from "load/entries.sql" import entry %}
-- One row per user of some buckets, with their entries.
CREATE OR REPLACE TEMP TABLE gathered AS
SELECT user_id, list({{ entry("song_hash", packing) }}) AS entries
FROM read_parquet({{ (bucket | exact_path ~ "/*") | literal }}, hive_partitioning = false)
GROUP BY user_id;
