DROP VIEW new_listens;
{% for table in (
    "incoming_songs", "incoming_histories", "incoming_users", "changed_users", "earlier_listens",
    "named_songs", "subset_listens", "staged_tracks", "staged_mismatches"
) %}
DROP TABLE IF EXISTS temp.{{ table }};
{% endfor %}
