{# explain and explain_from. #}
{% from "method/choose.sql" import case %}
{% from "method/reasons.sql" import FRACTIONS, largest_first, shares with context %}
{% set is_narrowed = true %}
-- Why a song scores what it does: one row per heard song. The shares add up to the score.
WITH
{% if seeds %}
seeds AS MATERIALIZED (
    {{ seeds | indent }}
),

{% include "method/seeds.sql" %},
{% else %}
{% include "method/users.sql" %},
{% endif %}

contenders AS MATERIALIZED (
    SELECT song_key, listeners AS song_listeners
    FROM {{ store }}.song_counts JOIN {{ store }}.catalogue USING (song_key)
    WHERE song_id = {{ song_id | literal }}
),

{% include "method/terms.sql" %},

shares AS (
    {{ shares("terms", "contenders") | indent }}
)

FROM (
    SELECT
        song_id AS heard_song_id, title, artist, listeners AS heard_listeners, song_listeners,
        coalesce(shared_listeners, {{ case(is_stored, "NULL", 0) }})::BIGINT AS shared_listeners,
        coalesce(similarity, 0) AS similarity,
        coalesce(share, 0){{ " * fraction" if seeds }} AS share,
{% if shows_artists %}
        through_artist,
{% endif %}
{% if label %}
        {{ label | literal }} AS model,
{% endif %}
    FROM {{ store }}.catalogue
    JOIN heard USING (song_key)
{% if seeds %}
    JOIN {{ FRACTIONS }} USING (song_key)
{% endif %}
    LEFT JOIN shares ON heard_key = heard.song_key
    CROSS JOIN contenders
)
ORDER BY {{ largest_first("heard_song_id") }}
