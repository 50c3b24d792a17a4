{% from "load/entries.sql" import SONG_COUNTS, UNTIMED_ROWS %}
-- Reads many listens once, and deals them into files by user.
COPY (SELECT *, (hash(user_id) % {{ buckets }})::INTEGER AS bucket FROM {{ listens }})
TO {{ folder | literal }} (FORMAT parquet, PARTITION_BY bucket, ROW_GROUP_SIZE 30720);

-- From the files: to count during the scan, DuckDB would hold every row, and spill them.
CREATE OR REPLACE TEMP TABLE gathered_songs AS
SELECT {{ SONG_COUNTS }}, {{ UNTIMED_ROWS }}
FROM read_parquet({{ (folder | exact_path ~ "/*/*") | literal }}, hive_partitioning = false)
GROUP BY ALL;
