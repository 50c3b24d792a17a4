-- One row per listen as the inputs have it: a user and song may repeat, and no count is 0.
-- The check is a filter, so a scan makes it whichever columns it reads.
CREATE OR REPLACE TEMP VIEW staged_listens AS
{% for checked in parts %}
SELECT user_id, song_id, try_cast(amount AS BIGINT) AS play_count
FROM (
{{ checked }}
)
WHERE coalesce(is_listen, {{ "false" if skip else "error('A row of the listens is bad.')" }})
{{ "UNION ALL" if not loop.last }}
{% else %}
SELECT NULL::VARCHAR AS user_id, NULL::VARCHAR AS song_id, NULL::BIGINT AS play_count
WHERE false
{% endfor %}
