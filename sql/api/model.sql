{# The model that a call's options name, or else the store's saved one. #}
{% from "api/arguments.sql" import refuse %}
{% from "scoring/parameters.sql" import any_given %}
{% set saved, index, weights = state.default_model, state.index, state.weights %}

{# The saved model serves only a call that names no part of a model. #}
{% set USES_SAVED = "NOT " ~ any_given(groups.model) if saved else "false" %}

{# One option's value in the call, with its default filled in. #}
{% macro asked(name) -%}
{% if name in usual %}coalesce({{ name }}, {{ usual[name] | literal }}){% else -%}
coalesce({{ name }}, CASE coalesce(measure, {{ usual.measure | literal }})
{%- for measure in measures_taking[name] %} WHEN '{{ measure }}' THEN {{ measures[measure][name].default }}{% endfor %} END)
{%- endif %}{{ "::DOUBLE" if declared[name].kind == "number" }}
{%- endmacro %}

{# The same, or the saved model's. #}
{% macro value(name) -%}
{% if saved %}CASE WHEN {{ USES_SAVED }} THEN {{ saved[name] | literal }} ELSE {{ asked(name) }} END{% else %}{{ asked(name) }}{% endif %}
{%- endmacro %}

{# The model as the private macros take it. Where the SQL `is_weighed` holds, the play counts are
   weights already: the seeds' own, or those of recent taste. No plain shortcut takes them. #}
{% macro arguments(is_weighed=none) -%}
{% for name in groups.model %}
{{ "CASE WHEN %s THEN 'plays' ELSE %s END" % (is_weighed, value(name)) if is_weighed and name == "weighting" else value(name) }},
{% endfor %}
indexed IS TRUE
{%- endmacro %}

{% set IS_EASE = value("measure") ~ " = 'ease'" %}

{% macro is_built(built) -%}
({% for name in groups.measure if built.model[name] is not none %}{{ " AND " if not loop.first }}{{ value(name) }} = {{ built.model[name] | literal }}{% endfor %})
{%- endmacro %}

{# Branches of a CASE, which refuse a setting that the measure lacks. #}
{% macro setting_checks(names) %}
{% for name, takers in measures_taking.items() if name in names %}
    WHEN {{ name }} IS NOT NULL AND coalesce(measure, {{ usual.measure | literal }}) NOT IN {{ takers | literal }}
        THEN {{ refuse(misapplied(name)) }}
{% endfor %}
{% endmacro %}

{# Branches of a CASE, which refuse a model that makes no sense or that the store lacks. #}
{% set CHECKS %}
{{ setting_checks(groups.model) -}}
{% if weights %}
    -- A call that gives none of EASE's settings means the store's weights.
    WHEN {{ IS_EASE }} AND {{ any_given(measures.ease) }} AND NOT {{ is_built(weights) }}
        THEN error('Not built: the store has the weights of {{ weights.model.flags() }}. '
            || 'Leave out the settings to use them, or run songrec index with yours.')
{% else %}
    WHEN {{ IS_EASE }}
        THEN error('Not built: the store has no EASE weights. Run: songrec index --measure ease')
{% endif %}
{% if index %}
    WHEN indexed IS TRUE AND NOT ({{ IS_EASE }} OR {{ is_built(index) }})
        THEN error('Not built: the index holds another model. To use it, ask with '
            || '{{ index.model.flags() }}. To replace it, run songrec index with '
            || CASE
                WHEN {{ any_given(groups.model) }} THEN 'the measure and settings that you gave here.'
                ELSE '{{ state.model_for({}).flags() }}.'
            END)
{% else %}
    WHEN indexed IS TRUE AND NOT {{ IS_EASE }}
        THEN error('Not built: the store has no index. Run songrec index first.')
{% endif %}
{% endset %}

{# An answer that is not the definition's, and was not spelled out in the call, has this label. #}
{% set IS_LABELLED = "(indexed IS TRUE OR %s OR %s)" % (IS_EASE, USES_SAVED) %}
{% set LABEL -%}
CASE
    WHEN {{ IS_EASE }} THEN {{ (weights.model if weights else "") | string | literal }}
    WHEN indexed IS TRUE THEN {{ (index.model if index else "") | string | literal }}
    ELSE {{ (saved.built_part() if saved else "") | string | literal }}
END
{% for name in groups.model if name not in groups.measure %}
|| coalesce(printf(' {{ name }}={{ "%g" if declared[name].kind == "number" else "%s" }}', nullif({{ value(name) }}, {{ usual[name] | literal }})), '')
{% endfor %}
|| CASE
    WHEN {{ IS_EASE }} THEN {{ state.remarks(weights) | literal }}
    WHEN indexed IS TRUE THEN {{ state.remarks(index) | literal }}
    ELSE ''
END
{%- endset %}
