{% from "method/4_mean.sql" import total_weights %}
{% from "method/5_rank.sql" import rounded %}

{# `terms` are those of step 4, for the few songs to explain. #}
{% macro shares(terms, heard) -%}
-- One row per song and heard song: the part of the song's score that is due to it.
SELECT
    asker, song_key, heard_key,
    max(shared_listeners) AS shared_listeners,
    sum(similarity) AS similarity,
    sum(weight * similarity / total_weight) AS share
FROM {{ terms }}
JOIN ({{ total_weights(heard) }}) USING (asker)
GROUP BY asker, song_key, heard_key
{%- endmacro %}

{% macro largest_first(song_id) %}{{ rounded("share", false) }} DESC, {{ song_id }}{% endmacro %}

{% macro strongest(shares) -%}
-- One row per song: the three heard songs with the largest shares. A percentage is of what speaks
-- for the song, since learned weights can also speak against it.
SELECT
    asker, part.song_key,
    list(
        {song_id: song_id, title: title, artist: artist, share: share,
            percent: round(100 * share / gains)::INTEGER}
        ORDER BY {{ largest_first("song_id") }}
    )[:3] AS reasons
FROM (
    SELECT *, sum(share) OVER song AS score, sum(greatest(share, 0)) OVER song AS gains
    FROM {{ shares }}
    WINDOW song AS (PARTITION BY asker, song_key)
) AS part
JOIN {{ store }}.catalogue ON catalogue.song_key = heard_key
WHERE share > 0 AND score > 0
GROUP BY asker, part.song_key
{%- endmacro %}

{# The column `why`, from the column `reasons`. #}
{% set WHY -%}
coalesce(array_to_string(list_transform(
    reasons, lambda r: coalesce(r['title'], r['song_id']) || ' (' || r['percent'] || '%)'
), '; '), 'popular')
{%- endset %}

{# `song` has the song_key and listeners of the one song to explain. An index or weights do not say
   how many listeners a pair outside them shares, so `unlisted` is 0 or NULL. #}
{% macro explanation(shares, heard, song, unlisted) -%}
-- One row per heard song. The shares add up to the song's score.
SELECT
    song_id AS heard_song_id, title, artist,
    heard.listeners AS heard_listeners,
    song.listeners AS song_listeners,
    coalesce(shared_listeners, {{ unlisted }}) AS shared_listeners,
    coalesce(similarity, 0) AS similarity,
    coalesce(share, 0) AS share
FROM {{ store }}.catalogue
JOIN {{ heard }} AS heard USING (song_key)
CROSS JOIN {{ song }} AS song
LEFT JOIN {{ shares }} AS part ON part.heard_key = heard.song_key AND part.song_key = song.song_key
{%- endmacro %}
