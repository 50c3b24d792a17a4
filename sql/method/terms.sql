{# Gives `terms`: one row per heard song and song, with a weight and a similarity. They are counted
   by steps 2 and 3, or read from the index or from EASE's weights. If the question `is_narrowed`,
   only its `contenders` are counted. #}
{% from "method/2_intersections.sql" import intersections, intersections_with with context %}
{% from "method/3_similarity.sql" import similarities with context %}
{% from "method/boost.sql" import boosts with context %}
{% from "method/choose.sql" import depending_on %}
{% set to_count = "unlearned" if is_learned else "heard" %}
{% macro stored(table) -%}
SELECT {{ asker }}song_key AS heard_key, other_key AS song_key, shared_listeners, weight, similarity
FROM {{ store }}.{{ table }} JOIN heard USING (song_key)
{%- endmacro %}
{% if is_learned %}
unlearned AS (
{% call(is_learned) depending_on(is_learned) %}
    FROM heard
{% if is_learned %}
    -- A history in which EASE knows no song is scored by Jaccard.
    WHERE {{ "asker" if many else 0 }} NOT IN (SELECT {{ "asker" if many else 0 }} FROM {{ store }}.weights JOIN heard USING (song_key))
{% endif %}
{% endcall %}
),

{% endif %}
{% if negated(indexed) %}
similarities AS (
{% call(is_narrowed) depending_on(is_narrowed) %}
    WITH intersections AS (
        {{ (intersections_with(to_count, "contenders", counted) if is_narrowed else intersections(to_count, counted)) | indent(8) }}
    )
    {{ similarities("intersections", to_count, counted, asker ~ "heard_key" if is_narrowed else "heard_key") | indent }}
{% endcall %}
),

{% endif %}
terms AS (
    FROM (
{% call(indexed) depending_on(indexed) %}
{% call(is_learned) depending_on(false if indexed else is_learned) %}
{% if indexed %}
        -- 2 and 3. One row per heard song and each of its neighbours in the index.
        {{ stored("neighbours") | indent(8) }}
        WHERE rank <= {{ state.index.k if state.index else 0 }}
{% elif is_learned %}
        -- 2 and 3. One row per heard song and song to which EASE learned a weight.
        {{ stored("weights") | indent(8) }}
        UNION ALL FROM similarities
{% else %}
        FROM similarities
{% endif %}
{% endcall %}
{% endcall %}
    )
{% if has_artists %}
    -- A stand-in gains nothing by being like itself, or stand-ins would fill every list.
    WHERE heard_key <> song_key OR heard_key IN (SELECT song_key FROM seeds WHERE through_artist IS NULL)
{% endif %}
{% if is_boosted %}
    UNION ALL (
{% call(is_boosted) depending_on(is_boosted) %}
{% if is_boosted %}
        {{ boosts("heard", model.artist_boost) | indent(8) }}
{% else %}
        SELECT {{ "NULL, " * (6 if many else 5) }}WHERE false
{% endif %}
{% endcall %}
    )
{% endif %}
)
