{% from "method/artist_seeds.sql" import PREFIX, stand_ins with context %}
-- One row per seed's name and song that stands for it, with its `part` of the seed's weight. A heard
-- song is itself. A new song has a part of 0, beside its artist's stand-ins. A name that leads to no
-- heard song is an error, unless `skip_unknown` is set.
CREATE OR REPLACE MACRO {{ store }}.seed_meanings(seed_names, skip_unknown) AS TABLE
WITH listed_seeds AS MATERIALIZED (SELECT DISTINCT unnest(seed_names::VARCHAR[]) AS name),

artist_seeds AS MATERIALIZED (
    FROM listed_seeds
    ANTI JOIN (FROM {{ store }}.catalogue SEMI JOIN listed_seeds ON song_id = name) ON song_id = name
    WHERE starts_with(name, '{{ PREFIX }}')
),

song_seeds AS MATERIALIZED (
    FROM {{ store }}.old_and_new_songs((SELECT list(name) FROM (FROM listed_seeds EXCEPT FROM artist_seeds)), true)
),

meant_artists AS MATERIALIZED (
    SELECT name, name[{{ PREFIX | length + 1 }}:] AS artist FROM artist_seeds
    UNION ALL
    SELECT name, min(artist) FROM song_seeds WHERE song_key < 0 GROUP BY name
),

all_heard AS NOT MATERIALIZED (FROM {{ store }}.catalogue),

found_artists AS MATERIALIZED (
    FROM meant_artists JOIN {{ store }}.closest_artists('meant_artists', 'all_heard') USING (artist)
),

stand_ins AS (
    {{ stand_ins("found_artists") | indent }}
),

usable_seeds AS (
    SELECT name, song_key, NULL::VARCHAR AS through_artist, (song_key >= 0)::DOUBLE AS part, NULL AS place
    FROM song_seeds
    WHERE song_key >= 0 OR name IN (SELECT name FROM found_artists)
    UNION ALL
    SELECT name, song_key, through_artist, part, place FROM stand_ins JOIN found_artists USING (artist_key)
),

strange_seeds AS (FROM listed_seeds ANTI JOIN (SELECT name FROM song_seeds UNION ALL FROM artist_seeds) USING (name)),

seed_complaints AS (
    SELECT CASE
        WHEN starts_with(name, '{{ PREFIX }}') THEN format('Unknown song: no song by "{}" has a listener.', artist)
        WHEN artist IS NULL THEN format('Unknown song: "{}" has no listener yet, and no artist to go by.', name)
        ELSE format('Unknown song: "{}" has no listener yet, nor has any song by "{}". Choose a song that has been played: popular lists some.', name, artist)
    END AS complaint
    FROM meant_artists ANTI JOIN found_artists USING (name)
    UNION ALL
    FROM {{ store }}.complaint_of_unknown('strange_seeds')
)

FROM usable_seeds
UNION ALL
SELECT NULL, NULL, NULL, NULL, NULL
FROM seed_complaints
WHERE CASE WHEN NOT skip_unknown THEN error(complaint) IS NULL END;
