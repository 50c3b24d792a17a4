-- Merges one bucket of incoming listens into the users' histories.

-- One row per incoming user.
CREATE OR REPLACE TEMP TABLE incoming_histories AS
WITH keyed_listens AS (
{% if bucket %}
    FROM read_parquet({{ (bucket | exact_path ~ "/*.parquet") | literal }})
{% else %}
    {% include "load/keyed_listens.sql" %}
{% endif %}

),

gathered AS (
    SELECT user_id, list(song_and_count) AS entries FROM keyed_listens GROUP BY user_id
)

SELECT
    user_id,
    list_transform(entries, lambda entry: (entry >> 32)::INTEGER) AS song_keys,
    list_transform(entries, lambda entry: (entry & 4294967295)::UINTEGER) AS play_counts,
    list_unique(song_keys) < len(song_keys) AS has_repeats
FROM gathered;

-- One row per incoming user. Most lists can be stored as they are; the others need merging.
CREATE OR REPLACE TEMP TABLE incoming_users AS
SELECT
    incoming.rowid AS position,
    user_id,
    known.user_key IS NULL AS is_new,
    coalesce(
        known.user_key,
        (SELECT coalesce(max(user_key), -1) FROM {{ store }}.users)
            + row_number() OVER (PARTITION BY is_new ORDER BY position)
    )::INTEGER AS user_key,
    has_repeats OR NOT is_new AS needs_merging
FROM incoming_histories AS incoming
LEFT JOIN (
    FROM {{ store }}.users
    {{ "WHERE false" if is_first else "SEMI JOIN incoming_histories USING (user_id)" }}
) AS known USING (user_id);

INSERT INTO {{ store }}.users
SELECT user_id, user_key FROM incoming_users WHERE is_new ORDER BY user_id;

INSERT INTO changed_users SELECT user_key FROM incoming_users;

INSERT INTO earlier_listens
SELECT user_key, unnest(song_keys), unnest(play_counts)
FROM {{ store }}.histories
WHERE user_key IN (SELECT user_key FROM incoming_users WHERE NOT is_new);

DELETE FROM {{ store }}.histories
WHERE user_key IN (SELECT user_key FROM incoming_users WHERE NOT is_new);

INSERT INTO {{ store }}.histories
SELECT user_key, song_keys, play_counts
FROM incoming_histories
JOIN incoming_users ON position = incoming_histories.rowid
WHERE NOT needs_merging;

-- The rows that load/merged_histories has to merge.
SELECT (SELECT count(*) FROM earlier_listens SEMI JOIN incoming_users USING (user_key))
    + coalesce(sum(len(song_keys)), 0)
FROM incoming_histories
JOIN incoming_users ON position = incoming_histories.rowid
WHERE needs_merging;
