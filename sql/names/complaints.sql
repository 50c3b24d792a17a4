{# What to say of names that mean nothing, or too much. Each query gives `complaint`. #}
{% set DESCRIBED = "chr(10) || '  ' || concat_ws('  ', song_id, nullif(concat_ws(' - ', artist, title), song_id))" %}

{# Songs of one name and artist that nobody has heard score alike, so any of them will do. #}
{% macro ambiguous_songs(all_ids) -%}
SELECT
    format('Ambiguous song: "{}" could be {} songs. Give one of these ids:', name, count(*)) || array_to_string(list(
        {{ DESCRIBED }} || coalesce(' (' || release || ')', '') || ', listeners: ' || listeners ORDER BY popularity_rank
    )[:10], '') AS complaint
FROM fitting_songs
WHERE is_chosen AND (is_title_alone OR NOT {{ all_ids | literal }})
GROUP BY name
HAVING CASE WHEN max(listeners) > 0 THEN count(*) ELSE count(DISTINCT artist_key) END > 1
{%- endmacro %}

{% macro unknown_songs() -%}
WITH unknown AS MATERIALIZED (
    SELECT name, replace(lower(strip_accents(name)), ' - ', ' ') AS folded
    FROM wanted_songs ANTI JOIN fitting_songs USING (name)
    ORDER BY name LIMIT 1
)
SELECT
    format('Unknown song: no song has the id or name "{}". ', coalesce(name, 'NULL'))
    || coalesce('Try search, or one of these:' || nearest, 'Try search.') AS complaint
FROM unknown, (
    SELECT array_to_string(min_by({{ DESCRIBED }}, (-nearness, song_key), 3), '') AS nearest
    FROM (
        SELECT song_key, song_id, artist, title, greatest(
            jaro_similarity(folded, title_key),
            jaro_similarity(folded, artist_key || ' ' || title_key),
            jaro_similarity(folded, title_key || ' ' || artist_key)
        ) AS nearness
        FROM {{ store }}.catalogue, unknown
    )
    WHERE nearness >= 0.7
)
{%- endmacro %}

{% macro deserted_songs() -%}
SELECT format('Unknown song: "{}" has no listener yet, ', name) || coalesce(
    format('nor has any song by "{}". Choose a song that has been played: popular lists some.', artist),
    'and no artist to go by.'
) AS complaint
FROM wanted_artists ANTI JOIN artist_seeds USING (name) ANTI JOIN found_artists USING (name)
{%- endmacro %}

{# `artists` has artist. #}
{% macro unknown_artists(artists) -%}
WITH unknown AS MATERIALIZED (
    SELECT artist AS wanted_name, lower(strip_accents(artist)) AS folded
    FROM {{ artists }} ANTI JOIN (FROM fitting_artists WHERE is_chosen) USING (artist)
    ORDER BY artist LIMIT 1
)
SELECT CASE
    WHEN known_artists = 0 THEN 'Unknown artist: no song in the data has an artist. Give --metadata, or '
        || 'if the items are artists themselves, use similar.'
    ELSE format('Unknown artist: no song by "{}" has a listener. Try search', coalesce(wanted_name, 'NULL'))
        || coalesce(', or one of these:' || array_to_string(nearest, ''), '.')
END AS complaint
FROM unknown, (
    SELECT count(*) AS known_artists, min_by(chr(10) || '  ' || spelling, (-nearness, artist_key), 3) FILTER (nearness >= 0.7) AS nearest
    FROM (
        SELECT artist_key, min(artist) AS spelling, greatest(
            jaro_similarity(folded, artist_key), 0.8 * contains(' ' || artist_key || ' ', ' ' || folded || ' ')::INTEGER
        ) AS nearness
        FROM {{ store }}.catalogue JOIN (FROM {{ store }}.song_counts, unknown WHERE listeners > 0) USING (song_key)
        WHERE artist_key IS NOT NULL
        GROUP BY artist_key, folded
    )
)
{%- endmacro %}

{# Goes after a query, and raises the first complaint of another if `condition` holds. #}
{% macro raising(complaints, condition=true) -%}
{% if condition %}
UNION ALL BY NAME
SELECT NULL::VARCHAR AS name FROM (
    {{ complaints | indent }}
) WHERE CASE WHEN {{ condition | literal }} THEN error(complaint) IS NULL END
{% endif %}
{%- endmacro %}
