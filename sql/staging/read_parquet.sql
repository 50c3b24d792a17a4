-- One row per row of some Parquet files. In a folder, `name=value` subfolders are text columns.
FROM read_parquet(
    {{ paths | map("exact_path") | list | literal }},
    union_by_name = true,
    hive_partitioning = {{ partitioned | literal }}
{% if partitioned %}
    , hive_types_autocast = false
{% endif %}
)
