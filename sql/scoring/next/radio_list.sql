{% from "method/5_rank.sql" import rounded %}
{% from "method/filters.sql" import ARTIST_GROUP with context %}
{% from "method/new_songs.sql" import condition, hidden, only_for with context %}
{% from "method/radio.sql" import queue, waiting, walk with context %}
{% from "method/radio_songs.sql" import by_alike_artists, new_after with context %}
{% from "scoring/parameters.sql" import FILTERS, arguments_for, is_given %}
{# All seeds count about equally. #}
{% set settings = ((state.next_model or sequence.NextModel())._replace(lookback=100.0) | map("literal")) | join(", ") %}
-- One row per song of a radio. `played` has song_key and step for each seed, and `heard` has asker
-- and song_key for each song that the filters take as heard.
CREATE OR REPLACE MACRO {{ store }}.radio_list(played, heard, n, adventure, seed, {{ FILTERS }}, indexed, has_parts) AS TABLE
WITH RECURSIVE named AS NOT MATERIALIZED (
    SELECT song_key, song_id, title, artist, {{ ARTIST_GROUP }} AS artist_group FROM {{ store }}.catalogue
),

seed_artists AS MATERIALIZED (
    FROM named JOIN ({{ store }}.song_counts JOIN query_table(played) USING (song_key)) USING (song_key)
),

start AS (SELECT song_key, artist_group FROM seed_artists ORDER BY step DESC, song_key LIMIT 1),

luck AS MATERIALIZED (SELECT coalesce(seed, (random() * 1e9)::BIGINT) AS lucky_number),

next_best AS MATERIALIZED (
    FROM named
    JOIN (
        SELECT song_key, source, rank AS nearness
        FROM {{ store }}.next_list(
            played, heard, 3 * (n + {{ waiting("adventure") }}), false, {{ FILTERS }}, {{ settings }}, indexed, has_parts
        )
    ) USING (song_key)
),

{# On a large store, counting the listeners of hundreds of artists would take seconds. #}
near AS MATERIALIZED (
    {{ "FROM next_best" if state.is_large else by_alike_artists("next_best", "seed_artists") | indent }}
),

-- The metadata is read only if the list may run short, as it can once versions are merged.
shortage AS MATERIALIZED (SELECT count(*) AS found FROM next_best HAVING count(*) < 3 * n),
all_artists AS (
    SELECT {{ store }}.fold(artist) AS artist_key FROM (SELECT DISTINCT artist FROM {{ only_for("shortage", store ~ ".tracks") }})
),

-- Reading every artist's new songs takes seconds if there are a million.
given_artists AS (FROM all_artists WHERE {{ condition("artists", "artists") }}),
given_songs AS (FROM {{ store }}.old_and_new_songs(only_songs, true, all_ids := true) CROSS JOIN shortage),

allowed_new AS MATERIALIZED (
    FROM {{ store }}.allowed_new_songs(CASE
        WHEN {{ is_given("only_songs") }} THEN 'given_songs'
        WHEN {{ is_given("artists") }} THEN 'given_artists'
        ELSE 'all_artists'
    END, {{ FILTERS }})
),

unhidden_new AS (
    FROM allowed_new
{% for name in ("new_artists", "hide_duplicates") %}
    ANTI JOIN (
        FROM (
            {{ hidden(name, "query_table(heard)", "allowed_new") | indent(12) }}
        ) WHERE {{ name }} IS TRUE
    ) USING (song_key)
{% endfor %}
),

new_near AS MATERIALIZED (
    {{ new_after("near", "unhidden_new", "seed_artists", "(FROM luck)") | indent }}
),

-- A stand-in may be played.
named_seeds AS (FROM query_table(played) WHERE through_artist IS NULL),

offered AS (
    FROM near
    UNION ALL BY NAME
    FROM new_near
    UNION ALL BY NAME
    SELECT song_key, song_id, title, artist, artist_group
    FROM (FROM seed_artists UNION ALL BY NAME FROM new_near)
    SEMI JOIN query_table(CASE WHEN has_parts THEN 'named_seeds' ELSE played END) USING (song_key)
),

queue AS MATERIALIZED (
    {{ queue("offered", "include_heard IS TRUE", "max_per_artist", "n", "adventure") | indent }}
),

songs AS MATERIALIZED (
    SELECT 0 AS asker, song_key, listeners, 1 AS weight
    FROM {{ store }}.song_counts
    JOIN (SELECT song_key FROM queue UNION SELECT song_key FROM start) USING (song_key)
),

-- Counting the pairs of a long radio's every song would take too long.
first_songs AS MATERIALIZED (
    FROM songs ANTI JOIN (FROM queue WHERE place > {{ 1000 if is_small else 150 }}) USING (song_key)
),

-- Order says best what flows from a song. Shared listeners say it next best, where they are quick to count.
pairs AS (
    SELECT heard_key, song_key, 1 AS kind, strength
    FROM {{ store }}.followers_of('songs', {{ settings }}, indexed)
{% if is_small or not has_order %}
    UNION ALL
    SELECT heard_key, song_key, 2, similarity
    FROM {{ store }}.terms_of_songs('first_songs', 'first_songs', {{ arguments_for(jaccard) }})
{% endif %}
),

links AS MATERIALIZED (
    SELECT heard_key AS song_key, min_by(song_key, (kind, -{{ rounded("strength", false) }}, place), {{ sequence.FOLLOWERS }}) AS leads_to
    FROM pairs JOIN queue USING (song_key)
    WHERE song_key <> heard_key
    GROUP BY heard_key
),

{{ walk("queue", "links", "start", "n", "adventure", "(FROM luck)") }}

SELECT step AS rank, song_id, title, artist, source
FROM walk JOIN queue USING (song_key)
WHERE step > 0;
