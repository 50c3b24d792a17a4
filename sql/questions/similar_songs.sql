{% from "method/4_mean.sql" import TOTAL_WEIGHT, sums with context %}
{% from "method/5_rank.sql" import best with context %}
{% from "method/choose.sql" import case %}
{% from "method/filters.sql" import candidates, hidden with context %}
-- The songs most similar to one song, or to an artist's stand-ins on average: one row per song.
WITH
seeds AS MATERIALIZED (
    {{ seeds | indent }}
),

{% include "method/seeds.sql" %},

candidates AS (
    {{ candidates() | indent }}
),

hidden AS (
    {{ hidden("played") | indent }}
),

{% if contenders %}
contenders AS (SELECT unnest({{ contenders | literal }}) AS song_key),

{% elif is_narrowed %}
{% include "method/shortcut.sql" %},

{% endif %}
{% include "method/terms.sql" %},

sums AS (
    {{ sums("terms", is_plain) | indent }}
),

best AS (
    {{ best("sums", is_plain, fills=false) | indent }}
),

kind AS (SELECT count(through_artist) = 0 AS is_song FROM seeds)

SELECT
    rank, song_id, title, artist,
    CASE WHEN is_song THEN coalesce(shared, {{ case(is_stored, "NULL", 0) }})::BIGINT END AS shared_listeners,
    total / {{ TOTAL_WEIGHT }} AS similarity,
{% if label %}
    {{ label | literal }} AS model,
{% endif %}
FROM {{ store }}.catalogue
JOIN best AS listed USING (song_key)
LEFT JOIN (
    SELECT song_key, max(shared_listeners) AS shared FROM terms SEMI JOIN best USING (song_key) GROUP BY song_key
) USING (song_key)
CROSS JOIN kind
WHERE is_song OR total > 0
ORDER BY listed.rank
