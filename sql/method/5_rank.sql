{% from "method/choose.sql" import case, depending_on %}

{# Equal sums can differ in their last bits, so they are ranked rounded: to 12 decimals for plain
   Jaccard, and to 11 significant digits for other models, whose sums can be far smaller. #}
{% macro rounded(total, is_plain) -%}
round({{ total }}, {{ case(is_plain, 12, "10 - floor(log10(greatest(abs(%s), 1e-298)))::INTEGER" % total) }})
{%- endmacro %}

{# The order of every list. popularity_rank is by listeners, then by song id. #}
{% macro best_first(total, is_plain) %}{{ rounded(total, is_plain) }} DESC, popularity_rank{% endmacro %}

{# With `fills`, the songs that have listeners but no sum take part too, and score 0. #}
{% macro best(sums, is_plain, fills=true, candidates="candidates") -%}
{% set order = "ORDER BY total DESC, popularity_rank" %}
{% set cap = filters.max_per_artist %}
-- 5. The best songs. A tie goes to more listeners, then to the lower id: that is popularity_rank.
WITH scored AS (
    SELECT {{ asker }}song_key, popularity_rank, {{ "artist_group, " if cap }}{{ rounded("coalesce(total, 0)", is_plain) }} AS total
{% if fills and many %}
    FROM {{ candidates }} JOIN (FROM {{ sums }} FULL JOIN ({{ fillers(sums) | indent }}) USING (asker, song_key)) USING (song_key)
{% else %}
    FROM {{ candidates }} {{ "LEFT " if fills }}JOIN {{ sums }} USING (song_key)
{% endif %}
    ANTI JOIN hidden USING ({{ asker }}song_key)
{% if fills and lists_new_songs %}
    WHERE listeners > 0 OR total IS NOT NULL
{% endif %}
){{ "," if cap }}
{% if cap %}

capped AS (
{% call(is_capped) depending_on(given(cap)) %}
    FROM scored
{% if is_capped %}
    QUALIFY row_number() OVER (PARTITION BY {{ asker }}artist_group {{ order }}) <= {{ cap | literal }}
{% endif %}
{% endcall %}
)
{% endif %}
{% if many %}
FROM (SELECT *, row_number() OVER (PARTITION BY asker {{ order }}) AS rank FROM {{ "capped" if cap else "scored" }}) AS ranked
WHERE ranked.rank <= {{ n | literal }}
{%- else %}
SELECT *, row_number() OVER ({{ order }}) AS rank
FROM (FROM {{ "capped" if cap else "scored" }} {{ order }} LIMIT {{ n | literal }})
{%- endif %}
{%- endmacro %}

{# To rank every song for every asker would take too long, so each gets just enough popular ones. #}
{% macro fillers(sums) -%}
{% set cap = filters.max_per_artist %}
SELECT asker, song_key
FROM (
    SELECT song_key, sum(is_within_cap::INTEGER) OVER (ORDER BY popularity_rank) AS place
    FROM (
        SELECT *, {{ case(given(cap), "row_number() OVER (PARTITION BY artist_group ORDER BY popularity_rank) <= %s" % cap | literal, "true") }} AS is_within_cap
        FROM candidates WHERE listeners > 0
    )
)
JOIN (
    SELECT asker, {{ n | literal }} + count(*) AS depth
    FROM (SELECT asker FROM askers UNION ALL SELECT asker FROM hidden UNION ALL SELECT asker FROM {{ sums }} WHERE total < 0)
    GROUP BY asker
) ON place <= depth
{%- endmacro %}
