-- Stores the histories of one slice of the gathered users.
INSERT INTO {{ store }}.histories
WITH slice_users AS MATERIALIZED (FROM incoming_users WHERE position BETWEEN {{ first }} AND {{ last }}),

-- The entries again, with keys in the place of hashes.
keyed AS (
    SELECT
        user_key,
        any_value(is_new) AS is_new,
        list(song_key::BIGINT << 32 | (entry & {{ 2 ** packing.count_bits - 1 }})::BIGINT) AS entries
    FROM (
        SELECT user_key, is_new, unnest(entries) AS entry
        FROM gathered
        JOIN slice_users ON position = gathered.rowid
        WHERE gathered.rowid BETWEEN {{ first }} AND {{ last }}
    )
    JOIN (SELECT song_hash, song_key FROM incoming_songs)
        ON song_hash = (entry >> {{ packing.count_bits }})::UBIGINT
    GROUP BY user_key
),

lists AS MATERIALIZED (
    SELECT
        user_key,
        list_transform(entries, lambda entry: (entry >> 32)::INTEGER) AS song_keys,
        list_transform(entries, lambda entry: entry & 4294967295) AS play_counts,
        NOT is_new OR list_unique(song_keys) < len(song_keys) AS needs_merging
    FROM keyed
),

-- For the histories that repeat a song, or continue an earlier history.
merged AS (
    SELECT user_key, song_key, sum(play_count)::BIGINT AS play_count
    FROM (
        SELECT user_key, unnest(song_keys) AS song_key, unnest(play_counts) AS play_count
        FROM lists
        WHERE needs_merging
        UNION ALL
        FROM earlier_listens SEMI JOIN slice_users USING (user_key)
    )
    GROUP BY user_key, song_key
)

SELECT user_key, song_keys, play_counts FROM lists WHERE NOT needs_merging
UNION ALL
SELECT user_key, list(song_key), list(play_count) FROM merged GROUP BY user_key;
