{# `is_plain` says whether the model is plain Jaccard: true, false, or SQL that tells. #}

{# Plain Jaccard's terms are added as whole numbers of 2^-62, so that the order of adding cannot push
   one of two equal sums across a rounding boundary. #}
{% macro added(term, is_plain) -%}
{% if is_plain is string -%}
CASE WHEN {{ is_plain }} THEN {{ added("CASE WHEN %s THEN %s END" % (is_plain, term), true) }} ELSE sum({{ term }}) END
{%- elif is_plain %}sum(({{ term }} * 2 ** 62)::BIGINT) / 2 ** 62
{%- else %}sum({{ term }}){% endif %}
{%- endmacro %}

{% macro terms(similarities, heard) -%}
-- One row per asker, heard song and song: a term of the mean, and its weight.
SELECT asker, heard_key, song_key, shared_listeners, weight, similarity
FROM {{ similarities }}
JOIN (SELECT asker, song_key AS heard_key, weight FROM {{ heard }}) USING (heard_key)
{%- endmacro %}

{% macro sums(terms, is_plain, keys="asker, song_key", term="weight * similarity") -%}
-- 4. One row per song: the sum of its terms.
{% if is_plain is true %}
-- They are added as whole numbers of 2^-62, which gives the same sum in any order.
{% endif %}
SELECT {{ keys }}, {{ added(term, is_plain) }} AS total
FROM {{ terms }} GROUP BY {{ keys }}
{%- endmacro %}

{# The divisor of the mean. Without weighting, it is the number of heard songs. #}
{% macro total_weights(heard) -%}
SELECT asker, sum(weight) AS total_weight FROM {{ heard }} GROUP BY asker
{%- endmacro %}
