{% from "load/entries.sql" import song_hash %}
-- What gather.sql does when the users' lists, which cannot spill, do not fit in memory: it reads the
-- listens once and deals them into files by user. The songs go into a file of their own.
COPY (
    WITH scanned AS MATERIALIZED (SELECT user_id, song_id, play_count FROM {{ listens }})

    SELECT user_id, {{ song_hash(packing) }} AS song_hash, play_count, (hash(user_id) % {{ buckets }})::INTEGER AS bucket
    FROM scanned
    UNION ALL BY NAME
    SELECT song_id, count(*) AS row_count, max(play_count) AS most_plays, -1 AS bucket
    FROM scanned
    GROUP BY song_id
) TO {{ folder | literal }} (FORMAT parquet, PARTITION_BY bucket, ROW_GROUP_SIZE 30720);

CREATE OR REPLACE TEMP TABLE gathered_songs AS
SELECT song_id, row_count, most_plays
FROM read_parquet({{ ((folder / "bucket=-1") | exact_path ~ "/*") | literal }}, hive_partitioning = false);
