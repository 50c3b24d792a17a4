{% set heard_songs = "(FROM %s.catalogue JOIN %s.song_counts USING (song_key) WHERE listeners > 0)" % (store, store) %}
-- Puts the split in the keys of the scratch store, which holds only the training listens.
CREATE TEMP TABLE keyed_rows AS
SELECT user_id, song_key, play_count, is_hidden
FROM {{ stage }}_rows
{# A hidden song that is not in training counts as missed, unless the protocol leaves it out. #}
{{ "" if protocol.withholds_users else "LEFT " }}JOIN {{ heard_songs }} USING (song_id);

-- One row per user to be scored, numbered from 0 in the sample's random order.
CREATE TEMP TABLE test_askers AS
SELECT (row_number() OVER (ORDER BY place) - 1)::INTEGER AS asker, user_id, place AS cluster, hidden
FROM {{ stage }}_sample
JOIN (
    SELECT user_id, count(*) FILTER (is_hidden) AS hidden
    FROM keyed_rows
    GROUP BY user_id
    HAVING hidden BETWEEN 1 AND count(*) - 1
) USING (user_id);

-- One row per asker and song that the model is told of, and per asker and song that it should find.
{% for table, condition in (("known_plays", "NOT is_hidden"), ("hidden_plays", "is_hidden")) %}
CREATE TEMP TABLE {{ table }} AS
SELECT asker, song_key, play_count
FROM keyed_rows
JOIN test_askers USING (user_id)
WHERE {{ condition }}
ORDER BY asker;

{% endfor %}
-- One row per play with a time that the model may be told of.
CREATE TEMP VIEW known_events AS
SELECT asker, catalogue.song_key, played_at
FROM {{ stage }}_events JOIN test_askers USING (user_id) JOIN {{ store }}.catalogue USING (song_id);

SELECT count(*) FROM test_askers;
