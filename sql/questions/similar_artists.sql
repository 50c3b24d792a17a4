{% from "method/3_similarity.sql" import formula, listener_weight, overlap, walks %}
{% from "method/5_rank.sql" import rounded %}
-- The artists most similar to one: one row per artist who shares a listener. It is the method with
-- artists in place of songs. An artist's listeners are the users who heard any of their songs.
WITH
-- One row per heard song that has an artist. A number is far quicker to group by than a name.
artist_songs AS MATERIALIZED (
    SELECT song_key, artist, artist_key, popularity_rank, dense_rank() OVER (ORDER BY artist_key)::INTEGER AS artist_number
    FROM {{ store }}.catalogue JOIN {{ store }}.song_counts USING (song_key)
    WHERE listeners > 0 AND artist_key IS NOT NULL
),

own_songs AS MATERIALIZED (FROM artist_songs WHERE artist_key = {{ artist_key | literal }}),

-- 1. One row per listener of the artist.
fans AS MATERIALIZED (
    SELECT user_key AS fan_key{{ ", %s AS listener_weight" % listener_weight(model) if walks(model) }}
    FROM {{ store }}.histories
    SEMI JOIN (FROM {{ store }}.listens SEMI JOIN own_songs USING (song_key)) USING (user_key)
),

-- 2. One row per other artist: their listeners, and how many of those are shared.
intersections AS (
    SELECT artist_number, count(*) AS listeners, count(fan_key) AS shared_listeners, {{ overlap(model, "count(fan_key)") }} AS overlap
    FROM (SELECT DISTINCT artist_number, user_key FROM {{ store }}.listens JOIN artist_songs USING (song_key))
    LEFT JOIN fans ON fan_key = user_key
    ANTI JOIN own_songs USING (artist_number)
    GROUP BY artist_number
),

-- 3. One row per artist who shares a listener: how similar the two artists are.
similarities AS (
    SELECT *, {{ formula(model, "overlap", "heard_listeners", "listeners") }} AS total
    FROM intersections, (SELECT count(*) AS heard_listeners FROM fans)
    WHERE shared_listeners > 0
),

-- 4. A tie goes to more listeners, then to the earlier name.
ranked AS (
    SELECT
        artist_number, shared_listeners, {{ rounded("total", is_plain) }} AS similarity,
        row_number() OVER (ORDER BY {{ rounded("total", is_plain) }} DESC, listeners DESC, artist_number) AS rank
    FROM similarities
)

-- Each artist is spelled as on their song with the most listeners.
SELECT rank, arg_min(artist, popularity_rank) AS artist, shared_listeners, similarity
FROM artist_songs JOIN ranked USING (artist_number)
WHERE ranked.rank <= {{ n | literal }}
GROUP BY ranked.rank, shared_listeners, similarity
ORDER BY ranked.rank
