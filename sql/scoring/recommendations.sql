{# The body of the recommend macros, after the CTEs `askers` and `asker_plays`. #}
{% set is_plain = "(" ~ option.is_jaccard ~ " AND " ~ option.weighting ~ " = 'none')" %}
{# The bounds hold for plain Jaccard only. Every other model has all its terms added up. #}
{% set is_bounded = is_plain ~ " AND NOT indexed"
    if one_asker or state.is_large else "false" %}
{% set uses_deep_lists = is_bounded if state.has_deep_lists else "false" %}
{% set rankable = "FROM scored UNION ALL FROM fillers" %}
{% for relation in (
    "heard", "allowed", "hidden", "listed_pairs", "artist_terms", "sums", "contenders", "fillers",
    "ranked"
) %}
{% include "scoring/" ~ relation ~ ".sql" %}


{% endfor %}
explained AS NOT MATERIALIZED (FROM ranked),

{% include "scoring/reasons.sql" %}


-- The three heard songs with the largest shares of each score, as parts of what speaks for the song:
-- learned weights can also speak against it.
strongest_reasons AS (
    SELECT
        user_key,
        reasons.song_key,
        array_to_string(list(
            coalesce(title, song_id) || ' (' || round(100 * share / gains)::BIGINT || '%)'
            ORDER BY {{ store }}.rounded(share, false) DESC, song_id
        )[:3], '; ') AS reason
    FROM (
        SELECT *, sum(share) OVER song AS score, sum(greatest(share, 0)) OVER song AS gains
        FROM reasons
        WINDOW song AS (PARTITION BY user_key, song_key)
    ) AS reasons
    JOIN {{ store }}.catalogue ON catalogue.song_key = heard_key
    WHERE share > 0 AND score > 0
    GROUP BY user_key, reasons.song_key
),

ranked_with_reasons AS (FROM ranked LEFT JOIN strongest_reasons USING (user_key, song_key)),

ranked_without_reasons AS (SELECT *, NULL::VARCHAR AS reason FROM ranked),

answer AS (
    SELECT
        user_id,
        rank,
        song_id,
        title,
        artist,
        coalesce(total / total_weight, 0) AS score,
        coalesce(reason, 'popular') AS "why",
{% if may_fall_back %}
        history_key IS NULL AS "fallback",
{% endif %}
        {{ option.model_name }} AS model
    FROM {{ store }}.catalogue
    JOIN query_table(CASE
        WHEN why THEN 'ranked_with_reasons'
        ELSE 'ranked_without_reasons'
    END) USING (song_key)
    JOIN askers USING (user_key)
    LEFT JOIN heard_totals USING (user_key)
)

SELECT COLUMNS(lambda name: CASE name
    WHEN 'why' THEN why
{% if may_fall_back %}
    WHEN 'fallback' THEN fallback IS NOT NULL
{% endif %}
    WHEN 'model' THEN {{ option.names_model }}
    ELSE true
END)
FROM query_table(CASE
{% include "api/check_filters.sql" %}

{% include "api/check_model.sql" %}
{% if may_fall_back %}
    WHEN fallback <> 'popular' THEN error('Bad option: the only fallback is popular.')
{% endif %}
{% if seeds is defined %}
    WHEN {{ seeds }} IS NULL OR len({{ store }}.as_list({{ seeds }})) = 0
        THEN error('Bad option: give at least one song.')
{% endif %}
    ELSE 'answer'
END) AS answer
ORDER BY {{ "answer.user_id, " if not one_asker }}answer.rank
