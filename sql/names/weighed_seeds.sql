{% from "method/1_heard.sql" import weight %}
{% from "method/choose.sql" import depending_on %}
{% from "method/recency.sql" import recent_weights, required as recent_enough with context %}
{% set required, all_stand_ins = true, 200 %}
-- One row per song and way in which it is a seed: its weight. `through_artist` is NULL if the song
-- itself was named. `amounts` and `times` are in the order of the names.
WITH given_seeds AS MATERIALIZED (
    -- Until its name is looked up, a seed's place in the list serves as its song_key.
    SELECT song_key, name, coalesce(amount, 1) AS play_count, played_at
    FROM (
        SELECT
            generate_subscripts(seed_names, 1) AS song_key, unnest(seed_names) AS name,
            unnest({{ amounts | literal }}::DOUBLE[]) AS amount, unnest({{ times | literal }}::TIMESTAMP[]) AS played_at
        FROM (SELECT {{ as_list(wanted) }} AS seed_names)
    )
),

{% include "names/meanings.sql" %},

-- Naming a song twice does not make it count twice.
name_weights AS (
    SELECT name, max(weight)::DOUBLE AS weight
    FROM (
{% call(is_recent) depending_on(given(half_life, since)) %}
{% if is_recent %}
        FROM given_seeds JOIN {{ recent_enough("(%s)" % recent_weights("given_seeds", "given_seeds", weighting), "history") }} USING (song_key)
{% else %}
        SELECT *, {{ weight(weighting) }} AS weight FROM given_seeds
{% endif %}
{% endcall %}
    )
    GROUP BY name, CASE WHEN starts_with(name, '{{ artist_prefix }}') THEN song_key END
),

-- An artist who is meant k times counts as the square root of k songs.
parts AS (
    SELECT
        song_id, song_key, through_artist, max(part) AS part, max(place) AS place,
        CASE WHEN through_artist IS NULL THEN max(weight) ELSE sqrt(sum(weight * weight)) END AS seed_weight
    FROM meanings JOIN name_weights USING (name)
    GROUP BY song_id, song_key, through_artist
)

{% if by_id is true %}
SELECT song_id, song_key, through_artist, seed_weight AS weight FROM parts
{% else %}
SELECT
    song_id, song_key, through_artist,
    seed_weight * part / CASE WHEN through_artist IS NULL THEN 1 ELSE sum(part) OVER (PARTITION BY through_artist) END AS weight
FROM (
    -- Many artists share out a number of stand-ins by weight, or a long history would take minutes.
    FROM parts
    QUALIFY through_artist IS NULL OR place = 1
        OR place - 0.5 < {{ all_stand_ins }} * seed_weight / nullif(sum(seed_weight) FILTER (place = 1) OVER (), 0) - 1e-9
)
{% endif %}
