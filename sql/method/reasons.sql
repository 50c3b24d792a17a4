{% from "method/4_mean.sql" import total_weights %}
{% from "method/5_rank.sql" import rounded %}
{% from "method/artist_seeds.sql" import PREFIX, fractions %}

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

{# The shares of an artist's stand-ins make one reason, which is named as the seed is. #}
{% macro strongest_seeds(shares, parts) -%}
WITH seed_keys AS (
    SELECT *, CASE WHEN through_artist IS NULL THEN song_key ELSE -dense_rank() OVER (ORDER BY through_artist) END AS seed_key
    FROM (
        {{ fractions(parts) | indent(8) }}
    )
),

seed_shares AS (
    SELECT asker, of_songs.song_key, seed_key AS heard_key, sum(share * fraction) AS share
    FROM {{ shares }} AS of_songs JOIN seed_keys ON seed_keys.song_key = of_songs.heard_key
    GROUP BY asker, of_songs.song_key, seed_key
),

seed_names AS (
    SELECT song_key, song_id, title, artist FROM {{ store }}.catalogue SEMI JOIN seed_keys USING (song_key)
    UNION
    SELECT seed_key, '{{ PREFIX }}' || through_artist, NULL, through_artist FROM seed_keys WHERE seed_key < 0
)

{{ strongest("seed_shares", "seed_names") }}
{%- endmacro %}

{% macro strongest(shares, names=none) -%}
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
JOIN {{ names or store ~ ".catalogue" }} AS named ON named.song_key = heard_key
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
{% macro explanation(shares, heard, song, unlisted, parts=none) -%}
-- One row per heard song. The shares add up to the song's score.
SELECT
    song_id AS heard_song_id, title, artist,
    heard.listeners AS heard_listeners,
    song.listeners AS song_listeners,
    coalesce(shared_listeners, {{ unlisted }}) AS shared_listeners,
    coalesce(similarity, 0) AS similarity,
    coalesce(share, 0){{ " * fraction" if parts }} AS share{{ ", through_artist" if parts }}
FROM {{ store }}.catalogue
JOIN {{ heard }} AS heard USING (song_key)
{% if parts %}
JOIN ({{ fractions(parts) | indent }}) USING (song_key)
{% endif %}
CROSS JOIN {{ song }} AS song
LEFT JOIN {{ shares }} AS part ON part.heard_key = heard.song_key AND part.song_key = song.song_key
{%- endmacro %}
