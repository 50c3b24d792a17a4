{# A list of text from a list, or from one value. #}
{% macro as_list(given) -%}
CASE WHEN typeof({{ given }}) LIKE '%]' THEN {{ given }}::VARCHAR[] ELSE [{{ given }}::VARCHAR] END
{%- endmacro %}

{# A folded title without an ending such as "(Album Version)" or " - 2009 Remaster". #}
{% macro bare_title(title) -%}
{{ store }}.fold(regexp_replace(
    {{ title }},
    '(?i)\s([(\[]|-\s)[^-(\[]*\b(remaster(ed)?|feat|featuring|ft|version|edit|live|mono|stereo|explicit|lp)\b.*$',
    ''
))
{%- endmacro %}

{# A folded artist without guests, "the" or "and". #}
{% macro lead_artist(artist) -%}
regexp_replace(
    {{ store }}.fold(regexp_replace({{ artist }}, '(?i)(\s(/|feat\.?|featuring|ft\.)\s|;).*$', '')),
    '\b(the|and) ', '', 'g'
)
{%- endmacro %}
