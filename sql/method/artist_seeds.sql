{# A seed may be an artist, named as "artist:Name" or by one of their new songs. Songs then stand in
   for it. A relation of `parts` has one row per song and way in which it is a seed: asker, song_key,
   weight, and through_artist, which is NULL if the song itself was heard. #}
{% from "method/recency.sql" import recent_plays, required %}
{% from "names/spellings.sql" import as_list %}

{% set PREFIX, STAND_INS, STAND_INS_IN_ALL = "artist:", 10, 200 %}

{# `artists` has artist_key. #}
{% macro stand_ins(artists) -%}
-- One row per artist and one of their most-listened songs: its part of the artist's weight.
SELECT
    artist_key, song_key, arg_min(artist, popularity_rank) OVER songs AS through_artist,
    listeners / sum(listeners) OVER songs AS part,
    row_number() OVER (songs ORDER BY popularity_rank) AS place
FROM (
    FROM {{ store }}.song_counts
    JOIN (FROM {{ store }}.catalogue SEMI JOIN {{ artists }} USING (artist_key)) USING (song_key)
    QUALIFY row_number() OVER (PARTITION BY artist_key ORDER BY popularity_rank) <= {{ STAND_INS }}
)
WINDOW songs AS (PARTITION BY artist_key)
{%- endmacro %}

{# The parts of the seeds `names`. `amounts` and `times` are lists in the same order, or NULL. #}
{% macro parts(names, amounts, times, weighting, half_life, since) -%}
-- Until its name is looked up, a seed's place in the list serves as its song_key.
WITH given_seeds AS MATERIALIZED (
    SELECT
        0 AS asker, song_key, name, coalesce(amount, 1) AS play_count,
        CASE WHEN {{ half_life }} IS NULL AND {{ since }} IS NULL THEN TIMESTAMP 'epoch' ELSE seed_time END AS played_at
    FROM (
        SELECT
            generate_subscripts(seed_names, 1) AS song_key, unnest(seed_names) AS name,
            unnest({{ amounts }}::DOUBLE[]) AS amount, unnest({{ times }}::TIMESTAMP[]) AS seed_time
        FROM (SELECT {{ as_list(names) }} AS seed_names)
    )
),

recent_seeds AS (
    {{ recent_plays("given_seeds", "given_seeds", weighting, half_life, since) | indent }}
),

-- Naming a song twice does not make it count twice.
seed_weights AS (
    SELECT name, max(counted.play_count) AS weight
    FROM (
        {{ required("recent_seeds", since, "history") | indent(8) }}
    ) AS counted
    JOIN given_seeds USING (song_key)
    GROUP BY name, CASE WHEN starts_with(name, '{{ PREFIX }}') THEN song_key END
),

-- An artist who is meant k times counts as the square root of k songs.
all_parts AS (
    SELECT
        song_key, through_artist, max(part) AS part, max(place) AS place,
        CASE WHEN through_artist IS NULL THEN max(weight) ELSE sqrt(sum(weight * weight)) END AS seed_weight
    FROM {{ store }}.seed_meanings((SELECT list(name) FROM given_seeds), false)
    JOIN seed_weights USING (name)
    GROUP BY song_key, through_artist
),

-- Many artists share out a number of stand-ins by weight, or a long history would take minutes.
kept_parts AS (
    FROM all_parts
    QUALIFY through_artist IS NULL OR place = 1 OR place - 0.5
        < {{ STAND_INS_IN_ALL }} * seed_weight / nullif(sum(seed_weight) FILTER (place = 1) OVER (), 0) - 1e-9
)

SELECT
    0 AS asker, song_key, through_artist,
    seed_weight * part / CASE WHEN through_artist IS NULL THEN 1 ELSE sum(part) OVER (PARTITION BY through_artist) END AS weight
FROM kept_parts
{%- endmacro %}

{# To be scored with the weighting "plays". #}
{% macro plays(parts) -%}
SELECT asker, song_key, sum(weight) AS play_count FROM {{ parts }} GROUP BY asker, song_key
{%- endmacro %}

{# What the filters take as heard. A stand-in is not, but `new_artists` rules out its artist. #}
{% macro known(parts, new_artists) -%}
SELECT DISTINCT 0 AS asker, song_key FROM {{ parts }} WHERE through_artist IS NULL OR {{ new_artists }} IS TRUE
{%- endmacro %}

{% macro apart_from_self(terms, parts) -%}
-- A stand-in gains nothing by being like itself, or stand-ins would fill every list.
FROM {{ terms }}
WHERE heard_key <> song_key OR heard_key IN (SELECT song_key FROM {{ parts }} WHERE through_artist IS NULL)
{%- endmacro %}

{# One row per part that counts: how much of its song's weight it is. #}
{% macro fractions(parts) -%}
SELECT song_key, through_artist, weight / sum(weight) OVER (PARTITION BY song_key) AS fraction
FROM {{ parts }} WHERE weight > 0
{%- endmacro %}
