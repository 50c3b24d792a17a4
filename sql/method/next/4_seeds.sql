{# How much a play counts, if `back` others came after it. #}
{% macro recency(back, model) -%}
CASE WHEN {{ back }} < {{ sequence.LATEST_PLAYS }} THEN exp(-({{ back }}) / {{ model.lookback }}) ELSE 0 END
{%- endmacro %}

{% macro similarity(strength, model) %}pow({{ strength }}, {{ model.sharpness }}){% endmacro %}

{# `played` has song_key and step, for each seed. #}
{% macro weighed(played, model) -%}
-- 4. One row per song among the latest plays: its weight in the mean. The latest count most.
SELECT 0 AS asker, song_key, sum({{ recency("back", model) }}) AS weight
FROM (SELECT song_key, row_number() OVER (ORDER BY step DESC) - 1 AS back FROM {{ played }})
WHERE back < {{ sequence.LATEST_PLAYS }}
GROUP BY song_key
{%- endmacro %}

{% macro terms(followers, seeds, model) -%}
-- One row per seed and follower: a term of the mean, which is then ranked as for `recommend`.
SELECT
    asker, heard_key, song_key, NULL::BIGINT AS shared_listeners, weight,
    {{ similarity("strength", model) }} AS similarity
FROM {{ followers }} JOIN (SELECT asker, song_key AS heard_key, weight FROM {{ seeds }}) USING (heard_key)
{%- endmacro %}
