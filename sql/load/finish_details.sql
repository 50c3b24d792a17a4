{% for view in ("new_details", "all_mismatches", "staged_details") %}
DROP VIEW temp.{{ view }};
{% endfor %}
{% for table in ("heard_details", "unchanged_songs", "songs_to_merge", "details_count") %}
DROP TABLE temp.{{ table }};
{% endfor %}
