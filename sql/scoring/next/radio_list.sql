{% from "method/5_rank.sql" import rounded %}
{% from "method/filters.sql" import ARTIST_GROUP with context %}
{% from "method/radio.sql" import queue, waiting, walk with context %}
{% from "scoring/parameters.sql" import FILTERS, arguments_for %}
{# All seeds count about equally. #}
{% set settings = ((state.next_model or sequence.NextModel())._replace(lookback=100.0) | map("literal")) | join(", ") %}
-- One row per song of a radio. `played` has song_key and step for each seed, and `heard` has asker
-- and song_key for each song that the filters take as heard.
CREATE OR REPLACE MACRO {{ store }}.radio_list(played, heard, n, adventure, seed, {{ FILTERS }}, indexed, has_parts) AS TABLE
WITH RECURSIVE start AS MATERIALIZED (
    SELECT song_key, {{ ARTIST_GROUP }} AS artist_group
    FROM {{ store }}.catalogue
    JOIN (SELECT arg_max(song_key, (step, -song_key)) AS song_key FROM query_table(played) WHERE song_key >= 0) USING (song_key)
),

luck AS MATERIALIZED (SELECT coalesce(seed, (random() * 1e9)::BIGINT) AS lucky_number),

near AS (
    SELECT song_key, source, rank AS nearness
    FROM {{ store }}.next_list(
        played, heard, 3 * (n + {{ waiting("adventure") }}), false, {{ FILTERS }}, {{ settings }}, indexed, has_parts
    )
),

-- A stand-in may be played.
named_seeds AS (FROM query_table(played) WHERE through_artist IS NULL),

queue AS MATERIALIZED (
    {{ queue("near", "query_table(CASE WHEN has_parts THEN 'named_seeds' ELSE played END)", "include_heard IS TRUE", "n + " ~ waiting("adventure")) | indent }}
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
FROM {{ store }}.catalogue
JOIN (SELECT step, song_key, source FROM walk JOIN queue USING (song_key) WHERE step > 0) USING (song_key);
