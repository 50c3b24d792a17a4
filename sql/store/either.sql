{% from "method/choose.sql" import depending_on %}
{% call(holds) depending_on(condition) %}{{ yes if holds else no }}{% endcall %}
