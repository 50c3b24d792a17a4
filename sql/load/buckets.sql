-- Deals the incoming rows into files by user. Lists cannot spill to disk, so when all users' lists
-- would not fit in memory, they are gathered one bucket at a time.
COPY (
    SELECT user_id, song_and_count, hash(user_id) % {{ buckets }} AS bucket
    FROM ({% include "load/keyed_listens.sql" %})
) TO {{ folder | literal }} (FORMAT parquet, PARTITION_BY bucket, ROW_GROUP_SIZE 30720);
