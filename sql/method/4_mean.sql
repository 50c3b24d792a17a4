{% from "method/choose.sql" import case %}

{% macro sums(terms, is_plain) -%}
-- 4. One row per song: the weighted sum of its similarities.
{% if is_plain %}
-- They are added as whole numbers of 2^-55, which gives the same sum in any order.
{% endif %}
SELECT {{ asker }}song_key, {{ case(
    is_plain, "sum((%s * 2 ** 55)::BIGINT) / 2 ** 55" % case(is_plain, "weight * similarity", "NULL"), "sum(weight * similarity)"
) }} AS total
FROM {{ terms }} GROUP BY {{ asker }}song_key
{%- endmacro %}

{# The divisor of the mean. Without weighting, it is the number of heard songs. #}
{% set TOTAL_WEIGHT -%}
(SELECT sum(weight) FROM heard{{ " WHERE heard.asker = listed.asker" if many }})
{%- endset %}
