{# `stage` is "test" or "validation". What is hidden is decided on all of `listens`, though only
   the part named `kept` goes on. `draw` orders by chance: the same on every DuckDB. #}
{% macro draw(ids) %}md5_number(concat_ws(':', '{{ stage }}', {{ seed }}, {{ ids }})){% endmacro %}
-- One row per user to be scored. Any first few by `place` are a random sample. Each keeps at least
-- one song, and has at least one hidden.
CREATE TEMP TABLE {{ stage }}_sample AS
WITH eligible AS (
    SELECT
        user_id,
        row_number() OVER (ORDER BY {{ draw("user_id") }})::INTEGER AS place,
        greatest(1, floor(count(*) * {{ protocol.hidden_share }} + 1e-9))::INTEGER AS songs_to_hide
    FROM {{ listens }}
    GROUP BY user_id
    HAVING count(*) >= 2
)

FROM eligible
QUALIFY place <= least(ceil(count(*) OVER () * {{ protocol.user_share }}), {{ protocol.most_users | literal }}, {{ protocol.max_users | literal }});

-- One row per such user: the highest draw that is hidden. Rows without their ids sort far faster.
CREATE TEMP TABLE {{ stage }}_cuts AS
SELECT place, cut
FROM (
    SELECT place, songs_to_hide, {{ draw("user_id, song_id") }} AS cut
    FROM {{ listens }}
    JOIN {{ stage }}_sample USING (user_id)
)
QUALIFY row_number() OVER (PARTITION BY place ORDER BY cut) = songs_to_hide;

-- One row per listen of those users.
CREATE TEMP TABLE {{ stage }}_rows AS
SELECT user_id, song_id, play_count, {{ draw("user_id, song_id") }} <= cut AS is_hidden
FROM {{ kept }}
JOIN {{ stage }}_sample USING (user_id)
JOIN {{ stage }}_cuts USING (place);

-- One row per listen that a model may learn from.
CREATE TEMP VIEW {{ stage }}_training AS
FROM {{ kept }} ANTI JOIN {{ stage }}_sample USING (user_id)
{% if not protocol.withholds_users %}
UNION ALL
SELECT user_id, song_id, play_count FROM {{ stage }}_rows WHERE NOT is_hidden
{% endif %};
