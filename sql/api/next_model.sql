{# The model of what plays next. A setting that a call leaves out is the saved model's. #}
{% set usual_model, built = state.next_model or sequence.NextModel(), state.followers %}

{% macro value(name) %}coalesce({{ name }}::DOUBLE, {{ usual_model[name] | literal }}){% endmacro %}

{# The model as the private macros take it. #}
{% set ARGUMENTS -%}
{% for name in groups.next_model %}{{ value(name) }}, {% endfor %}indexed IS TRUE
{%- endset %}

{# Branches of a CASE, which refuse an index that the store lacks. #}
{% set NEEDS_INDEX %}
{% if not built %}
    WHEN indexed IS TRUE THEN error('Not built: the store has no index of followers. Run songrec index first.')
{% endif %}
{% endset %}

{% set CHECKS %}
{{ NEEDS_INDEX }}
{% if built %}
    WHEN indexed IS TRUE AND (false{% for name in groups.follower %} OR {{ value(name) }} <> {{ built.model[name] | literal }}{% endfor %})
        THEN error('Not built: the index holds the followers by "{{ built.model }}". '
            || 'Ask with those settings, or run songrec index with yours.')
{% endif %}
{% endset %}

{% set IS_LABELLED = "true" if state.next_model else "indexed IS TRUE" %}
{% set LABEL -%}
'next'
{% for name in groups.next_model %}
|| coalesce(printf(' {{ name }}=%g', nullif({{ value(name) }}, {{ sequence.NextModel()[name] | literal }})), '')
{% endfor %}
|| CASE WHEN indexed IS TRUE THEN {{ state.next_remarks() | literal }} ELSE '' END
{%- endset %}
