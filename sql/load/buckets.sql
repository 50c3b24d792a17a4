{% from "load/entries.sql" import SONG_COUNTS, UNTIMED_ROWS, song_hash %}
-- Reads many listens once, and deals them into files by user. The songs go into a file of their own.
COPY (
    WITH scanned AS MATERIALIZED (FROM {{ listens }})

    SELECT
        * EXCLUDE (song_id), {{ song_hash(packing) }} AS song_hash,
        (hash(user_id) % {{ buckets }})::INTEGER AS bucket
    FROM scanned
    UNION ALL BY NAME
    SELECT {{ SONG_COUNTS }}, {{ UNTIMED_ROWS }}, -1 AS bucket FROM scanned GROUP BY ALL
) TO {{ folder | literal }} (FORMAT parquet, PARTITION_BY bucket, ROW_GROUP_SIZE 30720);

CREATE OR REPLACE TEMP TABLE gathered_songs AS
SELECT song_id, source_number, row_count, most_plays, untimed_rows
FROM read_parquet({{ ((folder / "bucket=-1") | exact_path ~ "/*") | literal }}, hive_partitioning = false);
