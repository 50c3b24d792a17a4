{# `stage` is "test" or "validation". `draw` orders by chance: the same on every DuckDB. #}
{% macro draw(ids) %}md5_number(concat_ws(':', '{{ stage }}', {{ seed }}, {{ ids }})){% endmacro %}
-- One row per user to be scored. Any first few by `place` are a random sample.
CREATE TEMP TABLE {{ stage }}_sample AS
WITH eligible AS (
    SELECT user_id, row_number() OVER (ORDER BY {{ draw("user_id") }}) AS place
    FROM {{ listens }}
    GROUP BY user_id
    HAVING count(*) >= 2
)

FROM eligible
QUALIFY place <= least(ceil(count(*) OVER () * {{ protocol.user_share }}), {{ protocol.most_users | literal }});

-- One row per listen of those users. Each keeps at least one song, and has at least one hidden.
CREATE TEMP TABLE {{ stage }}_rows AS
SELECT
    user_id,
    song_id,
    play_count,
    row_number() OVER (PARTITION BY user_id ORDER BY {{ draw("user_id, song_id") }}) <= greatest(
        1, floor(count(*) OVER (PARTITION BY user_id) * {{ protocol.hidden_share }} + 1e-9)
    ) AS is_hidden
FROM {{ listens }}
SEMI JOIN {{ stage }}_sample USING (user_id);

-- One row per listen that a model may learn from.
CREATE TEMP VIEW {{ stage }}_training AS
FROM {{ listens }} ANTI JOIN {{ stage }}_sample USING (user_id)
{% if not protocol.withholds_users %}
UNION ALL
SELECT user_id, song_id, play_count FROM {{ stage }}_rows WHERE NOT is_hidden
{% endif %};
