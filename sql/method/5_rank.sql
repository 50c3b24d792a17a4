{# Equal sums can differ in their last bits, so they are ranked rounded: to 12 decimals for plain
   Jaccard, and to 11 significant digits for other models, whose sums can be far smaller. #}
{% macro rounded(total, is_plain) -%}
{% if is_plain is string -%}
CASE WHEN {{ is_plain }} THEN {{ rounded(total, true) }} ELSE {{ rounded(total, false) }} END
{%- elif is_plain %}round({{ total }}, 12)
{%- else %}printf('%.10e', {{ total }}::DOUBLE)::DOUBLE{% endif %}
{%- endmacro %}

{# The order of every list. popularity_rank is by listeners, then by song id. #}
{% macro best_first(total, is_plain) %}{{ rounded(total, is_plain) }} DESC, popularity_rank{% endmacro %}

{% macro rank(is_plain, within=none) -%}
row_number() OVER ({{ "PARTITION BY %s " % within if within }}ORDER BY {{ best_first("total", is_plain) }})
{%- endmacro %}

{# `songs` has one asker's total and popularity_rank. #}
{% macro best(songs, n, is_plain) -%}
-- 5. The best songs. A tie goes to more listeners, then to the lower id: that is popularity_rank.
-- Sums are compared rounded, since equal ones can differ in their last bits.
FROM {{ songs }}
ORDER BY {{ best_first("total", is_plain) }} LIMIT {{ n }}
{%- endmacro %}

{# `songs` has asker and artist_group too. #}
{% macro capped(songs, max_per_artist, is_plain) -%}
-- Only the best songs of each artist.
FROM {{ songs }}
QUALIFY {{ max_per_artist }} >= {{ rank(is_plain, "asker, artist_group") }}
{%- endmacro %}
