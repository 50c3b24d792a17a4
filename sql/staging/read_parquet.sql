-- One row per row of some Parquet files. The `name=value` folders below `above` are text columns.
-- Not by hive_partitioning, which also makes columns of the folders above the one that was named.
SELECT
    * {{ "EXCLUDE (songrec_file)" if keys }}
{% if durations %}
    REPLACE (
{% for name, ticks in durations.items() %}
        to_microseconds(try_cast({{ name | identifier }}::HUGEINT * 1000000 // {{ ticks }} AS BIGINT)) AS {{ name | identifier }},
{% endfor %}
    )
{% endif %}
    ,
{% for key in keys %}
    url_decode(nullif(nullif(
        split_part(split_part(
            replace(songrec_file[{{ above | length }}:], '\', '/'), {{ ("/" ~ key ~ "=") | literal }}, 2
        ), '/', 1),
        'NULL'), '__HIVE_DEFAULT_PARTITION__'
    )) AS {{ key | identifier }},
{% endfor %}
FROM read_parquet(
    {{ paths | map("exact_path") | list | literal }},
{% if keys %}
    filename = 'songrec_file',
{% endif %}
    union_by_name = true,
    hive_partitioning = false
)
