{# What the store keeps of a forgotten id. `kind` is "user" or "song". #}
{% macro digest(kind, id) %}sha256({{ (state.salt ~ kind) | literal }} || {{ id }}){% endmacro %}
