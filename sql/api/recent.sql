{# How the public macros take `half_life` and `since`. #}
{% from "api/arguments.sql" import refuse %}
{% from "method/recency.sql" import required %}
{% from "scoring/parameters.sql" import any_given %}

{% set IS_ASKED = any_given(groups.recency) %}
{% set HALF_LIFE, SINCE = store ~ ".duration(half_life)", store ~ ".moment(since::VARCHAR)" %}

{# The CTE `recent`, from `askers` and `played`. #}
{% macro plays(weighting, of_one=true) -%}
{% set weighed = "%s.recent_plays('askers', 'played', %s, %s, %s)" % (store, weighting, HALF_LIFE, SINCE) %}
recent AS MATERIALIZED (
    {{ (required(weighed, SINCE) if of_one else "FROM " ~ weighed) | indent }}
)
{%- endmacro %}

{# The name of the relation to score. #}
{% set PLAYS = "CASE WHEN %s THEN 'recent' ELSE 'played' END" % IS_ASKED %}

{# Branches of a CASE, as in arguments.sql. #}
{% set VALUE_CHECKS %}
{% for name, value in (("half_life", HALF_LIFE), ("since", SINCE)) %}
    WHEN {{ name }} IS NOT NULL AND {{ value }} IS NULL
        THEN {{ refuse("%s must be %s, not " % (name, declared[name].wanted), name) }}
{% endfor %}
{% endset %}
{% set CHECKS %}
{{ VALUE_CHECKS }}
{% if not has_times %}
    WHEN {{ IS_ASKED }} THEN {{ refuse("no play in the data has a time, so nothing is recent. Load listens with their times.") }}
{% endif %}
{% endset %}
