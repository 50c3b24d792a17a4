{# recommend, recommend_from and recommend_all. #}
{% from "method/4_mean.sql" import TOTAL_WEIGHT, sums with context %}
{% from "method/5_rank.sql" import best with context %}
{% from "method/filters.sql" import candidates, hidden with context %}
{% from "method/reasons.sql" import explained with context %}
-- The best songs for someone, by their mean similarity to the heard songs: one row per song.
WITH
{% if seeds %}
seeds AS MATERIALIZED (
    {{ seeds | indent }}
),

{% include "method/seeds.sql" %},
{% else %}
{% include "method/users.sql" %},
{% endif %}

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
    {{ best("sums", is_plain) | indent }}
){{ "," if why }}

{% if why %}
explained AS (
    {{ explained("best", "terms") | indent }}
)

{% endif %}
SELECT
    {{ "user_id" if many else "%s::VARCHAR AS user_id" % user | literal }}, rank, song_id, title, artist,
    coalesce(total / {{ TOTAL_WEIGHT }}, 0) AS score,
{% if why %}
    why_text AS "why",
{% endif %}
{% if fallback %}
    (SELECT user_key IS NULL FROM askers) AS "fallback",
{% endif %}
{% if label %}
    {{ label | literal }} AS model,
{% endif %}
{% if why %}
    reasons,
{% endif %}
FROM {{ store }}.catalogue JOIN {{ "explained" if why else "best" }} AS listed USING (song_key)
{% if many %}
JOIN askers USING (asker)
{% endif %}
ORDER BY {{ "askers.user_id, " if many }}listed.rank
