-- One row per key of the first objects in a JSON file, in the order in which they are written.
WITH first_objects AS (
    SELECT json_keys(json) AS keys
    FROM read_json_objects(
        {{ path | exact_path | literal }},
        format = {{ ("array" if is_array else "newline_delimited") | literal }},
        ignore_errors = {{ (not is_array) | literal }},
        compression = 'uncompressed',
        hive_partitioning = false
    )
    LIMIT 10000
),

placed_keys AS (
    SELECT unnest(keys) AS key, generate_subscripts(keys, 1) AS place
    FROM first_objects
)

SELECT key
FROM placed_keys
GROUP BY key
ORDER BY min(place), key
