{# A list of four folded names: the artist, the title, the artist without guests, and the title
   without an ending such as "(Album Version)" or " - 2009 Remaster". Each `fold` in a query takes
   milliseconds to plan, so one serves all four. #}
{% macro spellings(artist, title) -%}
list_transform([
    {{ artist }},
    {{ title }},
    regexp_replace({{ artist }}, '(?i)(\s(/|feat\.?|featuring|ft\.)\s|;|,\D).*$', ''),
    regexp_replace({{ title }}, '(?i)\s([(\[]with\s|([(\[]|-\s)[^-(\[]*\b'
        || '(remaster(ed)?|feat|featuring|ft|version|edit|live|mono|stereo|explicit|lp)\b).*$', '')
], lambda spelling: {{ store }}.fold(spelling))
{%- endmacro %}

{% macro without_articles(key) %}regexp_replace({{ key }}, '\b(the|and) ', '', 'g'){% endmacro %}

{# From those four, the two that match loosely. #}
{% set LOOSE = without_articles("spellings[3]") ~ " AS lead_artist, spellings[4] AS bare_title" %}
