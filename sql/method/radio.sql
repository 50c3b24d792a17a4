{% from "method/choose.sql" import case %}
{% from "names/spellings.sql" import spellings with context %}

{# A radio picks each song from those that wait: the nearest to the seeds that it has not played.
   So it cannot repeat a song, and drifts only as fast as near songs run out. #}
{% set ARTIST_GAP, FEWEST_WAITING, MOST_WAITING = 3, 25, 250 %}
{% set ARTIST_SPREAD = ARTIST_GAP + 2 %}

{% macro waiting() -%}
({{ FEWEST_WAITING }} + {{ MOST_WAITING - FEWEST_WAITING }} * {{ adventure | literal }})::BIGINT
{%- endmacro %}

{# `songs` has song_key, song_id, title, artist, artist_group, source, is_new and nearness, which is
   lower for a song nearer to the seeds. Each seed has one more row, with no nearness. #}
{% macro queue(songs) -%}
-- One row per recording, in the order in which they start to wait.
WITH versions AS (
    SELECT *, {{ spellings("artist", "title") | indent }}[4] AS bare_title
    FROM {{ songs }}
),

-- The seeds themselves, in any version, come last or not at all.
recordings AS (
    SELECT
        arg_min({song_key: song_key, song_id: song_id, title: title, artist: artist, source: source}, nearness) AS song,
        artist_group, min(nearness) AS nearness, arg_min(is_new, nearness) AS is_new,
        count(versions.nearness) < count(*) AS is_seed
    FROM versions
    GROUP BY artist_group, coalesce(bare_title, song_id)
    HAVING count(versions.nearness) = count(*) OR count(versions.nearness) > 0 AND {{ filters.include_heard | literal }}
),

ranked AS (
    SELECT
        *, row_number() OVER (ORDER BY is_new, is_seed, nearness) AS own_rank,
        row_number() OVER (PARTITION BY artist_group ORDER BY is_new, is_seed, nearness) AS artist_rank
    FROM recordings
),

-- An artist's songs come spread out, or they could take every place.
spread AS (
    SELECT *, row_number() OVER (
        ORDER BY is_new, is_seed, greatest(own_rank, {{ ARTIST_SPREAD }} * (artist_rank - 1)), nearness
    ) AS place
    FROM ranked
    WHERE {{ case(given(filters.max_per_artist), "artist_rank <= %s" % filters.max_per_artist | literal, "true") }}
)

-- New songs only make up the number.
SELECT unnest(song), artist_group, place
FROM spread
WHERE place <= {{ n | literal }} + CASE WHEN is_new THEN 0 ELSE {{ waiting() }} END
{%- endmacro %}

{# How good a waiting song is as the next. `leads_to` lists the last song's followers, best first. #}
{% macro appeal(seed) -%}
{% set draw = "(md5_number(concat_ws(':', %s, step, song['song_id'])) %% 1000000 + 0.5) / 1000000" % seed %}
-- It follows the last song well,
-ln(1 + coalesce(list_position(leads_to, song['song_key']), {{ sequence.FOLLOWERS }}))
-- is near the seeds,
- ln(5 + song['place'])
-- has luck, in the form that picks each song with a chance that grows with its appeal,
- 1.5 * {{ adventure | literal }} * ln(-ln({{ draw }}))
-- and above all is not by an artist just played.
- 1000 / coalesce(list_position(last_artists, song['artist_group']), 'infinity'::DOUBLE)
{%- endmacro %}

{# `queue` has that macro's columns, `links` has song_key and leads_to,
   and `start` has the song_key and artist_group of the song before the first. #}
{% macro walk(queue, links, start, seed) -%}
{% set song = "{song_key: queued.song_key, song_id: queued.song_id, artist_group: queued.artist_group, place: queued.place}" %}
-- One row per step: the song that is played.
WITH RECURSIVE walk (step, song_key, last_artists, still_waiting) AS (
    SELECT
        0::BIGINT, song_key, [artist_group],
        (SELECT list({{ song }}) FROM {{ queue }} AS queued WHERE place < {{ waiting() }})
    FROM {{ start }}
    UNION ALL
    SELECT
        step + 1, songs[1]['song_key'],
        list_prepend(songs[1]['artist_group'], last_artists)[:{{ ARTIST_GAP }}], songs[2:]
    FROM (
        SELECT step, last_artists, list(song ORDER BY appeal DESC, song['place']) AS songs
        FROM (
            SELECT
                step, last_artists, song,
                {{ appeal(seed) | indent(16) }} AS appeal
            FROM (
                SELECT step, last_artists, leads_to, unnest(list_append(still_waiting, {{ song }})) AS song
                FROM walk
                LEFT JOIN {{ links }} USING (song_key)
                LEFT JOIN {{ queue }} AS queued ON queued.place = step + {{ waiting() }}
                WHERE step < {{ n | literal }}
            )
            WHERE song['place'] IS NOT NULL
        )
        GROUP BY step, last_artists
    )
)

SELECT step, song_key FROM walk WHERE step > 0
{%- endmacro %}
