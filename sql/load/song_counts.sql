{% from "store/song_counts.sql" import count_listeners with context %}
{{ count_listeners("new_listens", 1, key_limit) }}
