{% from "method/4_mean.sql" import TOTAL_WEIGHT with context %}
{% from "method/5_rank.sql" import rounded %}
{% from "method/choose.sql" import depending_on %}

{% macro shares(terms, songs) -%}
-- One row per one of these songs and heard song: the part of the song's score that is due to it.
SELECT
    {{ asker }}song_key, heard_key, max(shared_listeners) AS shared_listeners, sum(similarity) AS similarity,
    sum(weight * similarity) / {{ TOTAL_WEIGHT }} AS share
FROM (FROM {{ terms }} SEMI JOIN {{ songs }} USING ({{ asker }}song_key)) AS listed
GROUP BY {{ asker }}song_key, heard_key
{%- endmacro %}

{% macro largest_first(song_id) %}{{ rounded("share", false) }} DESC, {{ song_id }}{% endmacro %}

{# One row per seed that counts: how much of its song's weight it is. #}
{% set FRACTIONS -%}
(SELECT song_key, through_artist, weight / sum(weight) OVER (PARTITION BY song_key) AS fraction FROM seeds WHERE weight > 0)
{%- endset %}

{# The list `songs`, with the columns why_text and reasons. #}
{% macro explained(songs, terms) -%}
{% call(why) depending_on(why) %}
{% if not why %}
SELECT *, NULL AS why_text, NULL AS reasons FROM {{ songs }}
{%- else %}
WITH shares AS (
    {{ shares(terms, songs) | indent }}
),

named_shares AS (
{% if has_artists %}
    -- The stand-ins of an artist make one reason.
    SELECT
        shares.song_key, coalesce('{{ artist_prefix }}' || through_artist, song_id) AS song_id,
        CASE WHEN through_artist IS NULL THEN title END AS title, coalesce(through_artist, artist) AS artist,
        sum(share * fraction) AS share
    FROM {{ store }}.catalogue AS named
    JOIN {{ FRACTIONS }} AS seed_part ON seed_part.song_key = named.song_key
    JOIN shares ON named.song_key = heard_key
    GROUP BY 1, 2, 3, 4
{% else %}
    SELECT {{ asker }}shares.song_key, song_id, title, artist, share
    FROM {{ store }}.catalogue AS named JOIN shares ON named.song_key = heard_key
{% endif %}
),

-- One row per song: its three largest shares. A percentage is of what speaks for the song, since
-- learned weights can also speak against it.
strongest AS (
    SELECT
        {{ asker }}song_key,
        list(
            {song_id: song_id, title: title, artist: artist, share: share, percent: round(100 * share / gains)::INTEGER}
            ORDER BY {{ largest_first("song_id") }}
        )[:3] AS largest
    FROM (
        SELECT *, sum(share) OVER of_song AS all_shares, sum(greatest(share, 0)) OVER of_song AS gains
        FROM named_shares WINDOW of_song AS (PARTITION BY {{ asker }}song_key)
    )
    WHERE share > 0 AND all_shares > 0
    GROUP BY {{ asker }}song_key
)

SELECT
    {{ songs }}.*, coalesce(largest, []) AS reasons,
    coalesce(array_to_string(list_transform(
        largest, lambda r: coalesce(r['title'], r['song_id']) || ' (' || r['percent'] || '%)'
    ), '; '), 'popular') AS why_text
FROM {{ songs }} LEFT JOIN strongest USING ({{ asker }}song_key)
{%- endif %}
{% endcall %}
{%- endmacro %}
