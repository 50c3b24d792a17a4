{# `stage` is "test" or "validation". What is hidden is decided on all of `listens`, though only
   the part named `kept` goes on. `draw` orders by chance: the same on every DuckDB. #}
{% macro draw(ids, salt=stage) %}md5_number(concat_ws(':', '{{ salt }}', {{ seed }}, {{ ids }})){% endmacro %}
{# Where users are withheld, both stages put them in one order: test users, then validation users. #}
{% set withholds = protocol.withholds_users %}
{% set first = "group_size" if withholds and stage == "validation" else 0 %}
-- One row per user who can keep one song and have one hidden. Any run of places is a random sample.
CREATE TEMP TABLE {{ stage }}_eligible AS
SELECT
    user_id,
    row_number() OVER (ORDER BY {{ draw("user_id", "test" if withholds else stage) }})::INTEGER AS place,
    least(ceil(count(*) OVER () * {{ protocol.user_share }}), {{ protocol.most_users | literal }}) AS group_size,
    greatest(1, floor(count(*) * {{ protocol.hidden_share }} + 1e-9))::INTEGER AS songs_to_hide
FROM {{ listens }}
GROUP BY user_id
HAVING count(*) >= 2;

-- One row per user to be scored.
CREATE TEMP TABLE {{ stage }}_sample AS
SELECT user_id, place, songs_to_hide
FROM {{ stage }}_eligible
WHERE place - {{ first }} BETWEEN 1 AND least(group_size, {{ protocol.max_users | literal }});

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
{% if withholds %}
FROM {{ kept }} ANTI JOIN (FROM {{ stage }}_eligible WHERE place <= 2 * group_size) USING (user_id);
{% else %}
FROM {{ kept }} ANTI JOIN {{ stage }}_sample USING (user_id)
UNION ALL
SELECT user_id, song_id, play_count FROM {{ stage }}_rows WHERE NOT is_hidden;
{% endif %}

-- One row per play that is not hidden, and has a time or a session.
CREATE TEMP VIEW {{ stage }}_events AS
FROM {{ events }} ANTI JOIN (FROM {{ stage }}_rows WHERE is_hidden) USING (user_id, song_id);
