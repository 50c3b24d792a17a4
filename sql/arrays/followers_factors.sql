{% from "method/next/2_chances.sql" import chance %}
{% from "method/next/3_followers.sql" import damped %}
-- One row per song key of the relation nearby_totals, in order: what turns a gain near the song
-- into a chance, and what turns a chance of the song into a strength.
SELECT
    CASE WHEN total > 0 THEN {{ chance(1, "total", model) }} ELSE 0 END,
    coalesce({{ damped(1, model) }}, 0)
FROM nearby_totals
LEFT JOIN (FROM {{ store }}.song_counts WHERE listeners > 0) USING (song_key)
ORDER BY song_key
