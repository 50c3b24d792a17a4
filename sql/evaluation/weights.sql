{% if first is none %}
-- One row per asker, in order: how many songs they are known to have heard.
SELECT asker, count(*) FROM known_plays GROUP BY asker ORDER BY asker
{% else %}
-- One row per asker in a range and such song: its weight, which may be 0.
{% from "method/1_heard.sql" import weight %}
{% from "method/recency.sql" import recent_weights with context %}
WITH played AS (FROM known_plays WHERE asker BETWEEN {{ first }} AND {{ last }})
{% if half_life or since %}
{{ recent_weights("played", "(FROM known_events WHERE asker BETWEEN %d AND %d)" % (first, last), weighting) }}
{% else %}
SELECT asker, song_key, ({{ weight(weighting) }})::DOUBLE FROM played
{% endif %}
{% endif %}
