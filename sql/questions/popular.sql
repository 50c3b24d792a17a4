{% from "method/5_rank.sql" import best with context %}
{% from "method/choose.sql" import depending_on %}
{% from "method/filters.sql" import candidates, hidden with context %}
{% from "method/recency.sql" import recent_listeners with context %}
-- The songs with the most listeners, or recent listeners, that a user has not heard: one row per song.
WITH
{% with is_recent = false %}
{% include "method/users.sql" %},
{% endwith %}

candidates AS (
    {{ candidates() | indent }}
),

hidden AS (
    {{ hidden("played") | indent }}
),

sums AS (
{% call(is_recent) depending_on(is_recent) %}
{% if is_recent %}
    {{ recent_listeners() | indent }}
{% else %}
    -- No song has a score, so the rule for ties decides.
    SELECT 0 AS song_key, 0::DOUBLE AS total WHERE false
{% endif %}
{% endcall %}
),

best AS (
    {{ best("sums", negated(is_recent)) | indent }}
)

SELECT rank, song_id, title, artist, release, year, listeners{{ ", total AS recent_listeners" if is_recent }}
FROM {{ store }}.catalogue JOIN ({{ store }}.song_counts JOIN best USING (song_key)) USING (song_key)
ORDER BY best.rank
