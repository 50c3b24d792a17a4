-- One row per listen as the inputs have it: a user and song may repeat, and no count is 0.
-- The checks are a filter, so a scan makes them whichever columns it reads.
CREATE OR REPLACE TEMP VIEW {{ view }} AS
{% for part, checked in parts %}
SELECT
{% if history %}
    song_id, written_id, artist, title, {{ "true" if "line" in part.columns else "false" }} AS is_line,
    try_cast(amount AS BIGINT) AS play_count, played_at
{% else %}
    user_id,
    song_id,
    try_cast(amount AS BIGINT) AS play_count,
    played_at,
    is_date_only,
    {{ "nullif(session, '')" if part.has_sessions else "NULL::VARCHAR" }} AS session_id,
    {{ 'try_cast("position" AS BIGINT)' if "position" in part.columns else "NULL::BIGINT" }} AS position,
{% if part.has_sessions and "position" not in part.columns %}
    -- Numbering the rows keeps the scan to one thread, so it is only for sessions that need it.
    ({{ part.number }}::BIGINT << 32) + row_number() OVER () AS arrival,
{% else %}
    NULL::BIGINT AS arrival,
{% endif %}
    {{ part.number }}::INTEGER AS source_number
{% endif %}
FROM (
{{ checked }}
)
WHERE coalesce(is_listen, {{ "false" if skip else "error('A row of the listens is bad.')" }})
{{ "UNION ALL" if not loop.last }}
{% else %}
SELECT
    NULL::VARCHAR AS user_id,
    NULL::VARCHAR AS song_id,
    NULL::BIGINT AS play_count,
    NULL::TIMESTAMP AS played_at,
    NULL::BOOLEAN AS is_date_only,
    NULL::VARCHAR AS session_id,
    NULL::BIGINT AS position,
    NULL::BIGINT AS arrival,
    NULL::INTEGER AS source_number
WHERE false
{% endfor %}
