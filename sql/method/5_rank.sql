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

{# `songs` has asker, total, popularity_rank and artist_group. #}
{% macro capped(songs, max_per_artist, is_plain) -%}
-- Only the best songs of each artist.
FROM {{ songs }}
QUALIFY {{ max_per_artist }} >= row_number() OVER (
    PARTITION BY asker, artist_group ORDER BY {{ best_first("total", is_plain) }}
)
{%- endmacro %}

{% macro ranked(songs, is_plain) -%}
-- 5. One row per song, with its rank. A tie goes to more listeners, then to the lower song id.
SELECT *, row_number() OVER (PARTITION BY asker ORDER BY {{ best_first("total", is_plain) }}) AS rank
FROM {{ songs }}
{%- endmacro %}
