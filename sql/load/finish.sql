DROP VIEW new_listens;
{% for table in (
    "gathered", "gathered_rows", "gathered_songs", "new_plays", "incoming_songs", "incoming_users", "changed_users",
    "earlier_listens", "touched_songs", "named_songs", "subset_listens", "staged_tracks", "staged_mismatches", "still_forgotten"
) %}
DROP TABLE IF EXISTS temp.{{ table }};
{% endfor %}
