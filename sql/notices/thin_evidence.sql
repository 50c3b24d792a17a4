{% from "method/2_intersections.sql" import intersections_with with context %}
-- One row: of the first songs of the list `answer`, how many share listeners with the heard songs,
-- but at most `few` with any one of them, and how many were looked at.
WITH
{% if seeds %}
heard AS ({{ seeds }}),
{% else %}
{% include "method/users.sql" %},
{% endif %}

first_songs AS MATERIALIZED (
    SELECT song_key FROM {{ store }}.catalogue JOIN (FROM {{ answer }} WHERE rank <= {{ depth }}) USING (song_id)
),

thin_songs AS (
    SELECT song_key
    FROM (
        {{ intersections_with("heard", "first_songs", jaccard) | indent(8) }}
    )
    GROUP BY song_key
    HAVING max(shared_listeners) <= {{ few }}
)

SELECT (SELECT count(*) FROM thin_songs), (SELECT count(*) FROM first_songs)
