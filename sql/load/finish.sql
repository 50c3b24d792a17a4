DROP VIEW new_listens;
{% for table in (
    "gathered", "gathered_songs", "incoming_songs", "incoming_users", "changed_users",
    "earlier_listens", "named_songs", "subset_listens", "staged_tracks", "staged_mismatches"
) %}
DROP TABLE IF EXISTS temp.{{ table }};
{% endfor %}
