-- One row: whether a JSON file holds only objects, with no key but `keys`, and no number that
-- DuckDB would spell another way, such as the id 1.10.
SELECT bool_and(
    starts_with(json, '{')
    AND list_has_all({{ keys | literal }}, json_keys(json))
    AND NOT regexp_matches(json, '":\s*-?\d+(\.\d*0|\.\d{15,}|[.\d]*[eE][-+]?\d+)\s*[,}]')
)
FROM read_json_objects(
    {{ path | exact_path | literal }},
    format = {{ ("array" if is_array else "newline_delimited") | literal }},
    compression = 'uncompressed',
    hive_partitioning = false
)
