{% from "method/1_heard.sql" import weight %}

{# The plays of all askers, or of those from `first` to `last`, with their weights. #}
{% macro weighed(first=none, last=none) -%}
SELECT asker, song_key::INTEGER AS song_key, ({{ weight(model.weighting) }})::DOUBLE AS weight
FROM {{ plays }}{{ " WHERE asker BETWEEN %d AND %d" % (first, last) if first is not none }}
{%- endmacro %}
