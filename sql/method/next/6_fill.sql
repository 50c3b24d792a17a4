{% from "method/choose.sql" import case %}

{# `spare` is what `recommend` would give for the same seeds by Jaccard, so its songs with a total of
   0 are there for being popular. #}
{% macro filled(followed, spare) -%}
{% set cap = filters.max_per_artist %}
-- 6. The followers and then, if those are too few, other songs.
FROM (
    SELECT song_key, total, source, row_number() OVER (ORDER BY is_spare, own_rank) AS rank
    FROM (
        FROM (
            SELECT song_key, {{ "artist_group, " if cap }}rank AS own_rank, false AS is_spare, total, 'sequence' AS source
            FROM {{ followed }}
            UNION ALL
            SELECT song_key, {{ "artist_group, " if cap }}rank, true, 0, CASE WHEN total > 0 THEN 'jaccard' ELSE 'popular' END
            FROM {{ spare }} ANTI JOIN {{ followed }} USING (song_key)
        )
{% if cap %}
        QUALIFY row_number() OVER (PARTITION BY artist_group ORDER BY is_spare, own_rank) <= {{ case(given(cap), cap | literal, "2 * %s" % n | literal) }}
{% endif %}
    )
) AS places
WHERE places.rank <= {{ n | literal }}
{%- endmacro %}
