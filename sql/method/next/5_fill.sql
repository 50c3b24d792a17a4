{% set SPARE_SOURCE = "CASE WHEN {total} > 0 THEN 'jaccard' ELSE 'popular' END" %}

{# Both lists have asker, rank, song_key, artist_group and total. `spare` is what `recommend` would
   give for the same seeds by Jaccard, so its songs with a total of 0 are there for being popular. #}
{% macro filled(followed, spare, n, max_per_artist) -%}
-- 5. One row per asker and place: the followers and then, if those are too few, other songs.
FROM (
    SELECT
        asker, song_key, total, source,
        row_number() OVER (PARTITION BY asker ORDER BY is_spare, own_rank) AS rank
    FROM (
        SELECT *, row_number() OVER (PARTITION BY asker, artist_group ORDER BY is_spare, own_rank) AS artist_rank
        FROM (
            SELECT asker, song_key, artist_group, rank AS own_rank, false AS is_spare, total, 'sequence' AS source
            FROM {{ followed }}
            UNION ALL
            SELECT asker, song_key, artist_group, rank, true, 0, {{ SPARE_SOURCE.format(total="total") }}
            FROM {{ spare }} ANTI JOIN {{ followed }} USING (asker, song_key)
        )
    )
    WHERE {{ max_per_artist }} IS NULL OR artist_rank <= {{ max_per_artist }}
) AS places
WHERE places.rank <= {{ n }}
{%- endmacro %}
