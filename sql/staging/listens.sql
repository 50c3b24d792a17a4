-- One row per listen as the inputs have it: a user and song may repeat, and no count is 0.
-- The check is part of the count, and every scan filters on the count, so no scan misses it.
CREATE OR REPLACE TEMP VIEW staged_listens AS
WITH all_rows AS (
{% for checked in parts %}
    SELECT
        user_id,
        song_id,
        CASE
            WHEN problem IS NULL THEN amount::BIGINT
            ELSE {{ "0" if skip else "error('bad row in the listens: ' || problem)" }}
        END AS play_count
    FROM (
{{ checked }}
    )
    {{ "UNION ALL" if not loop.last }}
{% else %}
    SELECT NULL::VARCHAR AS user_id, NULL::VARCHAR AS song_id, 0::BIGINT AS play_count
{% endfor %}
)

SELECT user_id, song_id, play_count
FROM all_rows
WHERE play_count > 0
