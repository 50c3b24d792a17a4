{# How much a play counts, if `back` others came after it. #}
{% macro recency(back, model) -%}
CASE WHEN {{ back }} < {{ sequence.LATEST_PLAYS }} THEN exp(-({{ back }}) / {{ model.lookback | literal }}) ELSE 0 END
{%- endmacro %}

{% macro similarity(strength, model) %}pow({{ strength }}, {{ model.sharpness | literal }}){% endmacro %}

{# `steps` has step, song_key, through_artist and the song's `part` of the step. #}
{% macro weighed(steps, model) -%}
-- 4. One row per seed: its weight in the mean. The latest count most.
SELECT song_key, through_artist, sum(part * {{ recency("back", model) }}) AS weight
FROM (SELECT *, dense_rank() OVER (ORDER BY step DESC) - 1 AS back FROM {{ steps }})
GROUP BY song_key, through_artist
{%- endmacro %}
