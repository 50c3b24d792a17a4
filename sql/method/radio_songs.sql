{# Which songs a radio may play, and how near each is to the seeds. `seed_artists` has artist_group
   and listeners for each seed. #}
{% from "method/3_similarity.sql" import formula %}
{% from "method/filters.sql" import ARTIST_GROUP with context %}
{% from "method/recency.sql" import HAS_TRUE_TIME %}
{% from "method/radio.sql" import ARTIST_SPREAD with context %}

{% macro favourites(played) -%}
-- One row per song of the user: its place among those played last or, without times, most.
SELECT song_key, row_number() OVER (ORDER BY last_play DESC NULLS LAST, play_count DESC, popularity_rank) AS place
FROM {{ store }}.song_counts
JOIN {{ played }} USING (song_key)
LEFT JOIN (
    SELECT song_key, max(played_at) AS last_play
    FROM {{ store }}.timeline JOIN askers USING (user_key) WHERE {{ HAS_TRUE_TIME }}
    GROUP BY song_key
) USING (song_key)
{%- endmacro %}

{# `songs` has artist_group and nearness. #}
{% macro by_alike_artists(songs, seed_artists) -%}
-- What follows a song with few listeners may be one person's shuffle. Artists have more listeners,
-- so a song moves back if its artist shares few of them with every seed's artist.
WITH fans AS MATERIALIZED (
    SELECT artist_group, user_key, count(*) OVER (PARTITION BY artist_group) AS fan_count
    FROM (
        SELECT DISTINCT artist_group, user_key
        FROM {{ store }}.listens
        JOIN (SELECT song_key, {{ ARTIST_GROUP }} AS artist_group FROM {{ store }}.catalogue) USING (song_key)
        SEMI JOIN (SELECT artist_group FROM {{ songs }} UNION SELECT artist_group FROM {{ seed_artists }}) USING (artist_group)
    )
),

artist_pairs AS (
    SELECT fans.artist_group, {{ formula(jaccard, "count(*)", "theirs.fan_count", "fans.fan_count") }} AS likeness
    FROM fans JOIN (FROM fans SEMI JOIN {{ seed_artists }} USING (artist_group)) AS theirs USING (user_key)
    GROUP BY fans.artist_group, fans.fan_count, theirs.artist_group, theirs.fan_count
),

-- The power is 2 for seeds with 5 listeners in all, 1 for 30, and fades to 0.
trust AS (SELECT 50 / (20 + sum(listeners)) AS artist_power FROM {{ seed_artists }})

SELECT song.* REPLACE (
    row_number() OVER (ORDER BY pow(likeness, artist_power) / song.nearness DESC NULLS LAST, song.nearness) AS nearness
)
FROM {{ songs }} AS song
LEFT JOIN (SELECT artist_group, max(likeness) AS likeness FROM artist_pairs GROUP BY artist_group) USING (artist_group)
CROSS JOIN trust
{%- endmacro %}

{# `new` has the columns of the catalogue and artist_group. `near` are the songs with a listener. #}
{% macro new_after(near, new, seed_artists, seed) -%}
-- New songs come after all others: the nearest artists first, taking turns. Luck settles the rest.
WITH near_artists AS (
    SELECT artist_group, min(nearness) AS artist_nearness
    FROM (SELECT artist_group, nearness FROM {{ near }} UNION ALL SELECT artist_group, 0 FROM {{ seed_artists }})
    GROUP BY artist_group
),

turns AS (
    SELECT
        song_key, song_id, title, artist, artist_group,
        dense_rank() OVER (ORDER BY artist_nearness NULLS LAST, md5(concat({{ seed }}, artist_group)))
        + {{ ARTIST_SPREAD }} * row_number() OVER (PARTITION BY artist_group ORDER BY md5(concat({{ seed }}, song_id))) AS turn
    FROM {{ new }} LEFT JOIN near_artists USING (artist_group)
)

SELECT
    * EXCLUDE (turn), 'new' AS source, true AS is_new,
    (SELECT count(*) FROM {{ near }}) + row_number() OVER (ORDER BY turn, song_id) AS nearness
FROM turns
{%- endmacro %}
