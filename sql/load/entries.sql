{# A listen's song and count share one number, its entry, because gathering one list for each user
   takes much less time and memory than gathering two. Until the songs have keys, a hash of the
   id stands for the song. `packing` says how many bits each part has. #}
{% macro song_hash(packing) -%}
hash(song_id{{ ", %d" % packing.salt if packing.salt }}) >> {{ 64 - packing.hash_bits }}
{%- endmacro %}

{% macro entry(song_hash, packing) -%}
{% set type = "UBIGINT" if packing.hash_bits + packing.count_bits <= 64 else "HUGEINT" %}
(({{ song_hash }})::{{ type }} << {{ packing.count_bits }}) | play_count::{{ type }}
{%- endmacro %}

{# The columns of gathered_songs, which has a row per song and source. #}
{% set SONG_COUNTS = "song_id, source_number, count(*) AS row_count, max(play_count) AS most_plays" %}
{% set UNTIMED_ROWS = "count(*) FILTER (is_date_only IS NOT FALSE) AS untimed_rows" %}

{# The rows of one bucket, or with none, of the table. #}
{% macro gathered_part(bucket) -%}
{% if bucket -%}
read_parquet({{ (bucket | exact_path ~ "/*") | literal }}, hive_partitioning = false)
{%- else -%}
gathered_rows
{%- endif %}
{%- endmacro %}
