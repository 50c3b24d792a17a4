{# How the private macros take a model: every option by its own name, with its default filled in. #}
{% set MODEL = groups.scoring | join(", ") %}
{% set BY_NAME = {} %}
{% for name in groups.scoring %}{{ BY_NAME.update({name: name}) or "" }}{% endfor %}
{% set NEXT_MODEL = groups.next_model | join(", ") %}
{% set NEXT_BY_NAME = {} %}
{% for name in groups.next_model %}{{ NEXT_BY_NAME.update({name: name}) or "" }}{% endfor %}
{% set FILTERS = groups.filters | join(", ") %}

{# Whether the parameters have the values of `model`, for the options in `group`. #}
{% macro is_model(model, group=groups.measure) -%}
({% for name in group if model[name] is not none %}{{ " AND " if not loop.first }}{{ name }} = {{ model[name] | literal }}{% endfor %})
{%- endmacro %}

{% macro arguments_for(model) -%}
{% for name in groups.scoring %}{{ model.get(name, false) | literal }}{{ ", " if not loop.last }}{% endfor %}
{%- endmacro %}

{% set IS_PLAIN = is_model(jaccard, groups.model) %}

{# Whether a call gave the option. A list that a query left NULL is given, and is empty. #}
{% macro is_given(name) -%}
{% if declared[name].kind == "names" %}({{ name }} IS NOT NULL OR typeof({{ name }}) LIKE '%]')
{%- elif declared[name].kind == "flag" %}{{ name }} IS TRUE
{%- else %}{{ name }} IS NOT NULL{% endif %}
{%- endmacro %}

{% macro any_given(names) -%}
({% for name in names %}{{ " OR " if not loop.first }}{{ is_given(name) }}{% endfor %})
{%- endmacro %}
