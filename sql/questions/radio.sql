{% from "method/2_intersections.sql" import intersections_with with context %}
{% from "method/3_similarity.sql" import similarities with context %}
{% from "method/5_rank.sql" import rounded %}
{% from "method/choose.sql" import case, depending_on %}
{% from "method/filters.sql" import ARTIST_GROUP, candidates, hidden with context %}
{% from "method/next/3_followers.sql" import followers_of with context %}
{% from "method/next/4_seeds.sql" import weighed with context %}
{% from "method/radio.sql" import queue, waiting, walk with context %}
{% from "method/radio_songs.sql" import by_alike_artists, favourites, new_after with context %}
-- A playlist that stays near some songs, or near what a user plays: one row per song, in order.
WITH
{% if is_for_user %}
own_songs AS MATERIALIZED (
    WITH
    {% filter indent %}{% include "method/users.sql" %}{% endfilter +%}

    {{ favourites("played") | indent }}
),

{% endif %}
seed_steps AS MATERIALIZED (
{% call(is_for_user) depending_on(is_for_user) %}
{% if is_for_user %}
    SELECT -place AS step, song_key, NULL::VARCHAR AS through_artist, 1 AS part FROM own_songs WHERE place <= {{ sequence.LATEST_PLAYS }}
{% else %}
    {{ seeds | indent }}
{% endif %}
{% endcall %}
),

seeds AS MATERIALIZED (
    {{ weighed("seed_steps", next_model) | indent }}
),

{% include "method/seeds.sql" %},

allowed AS (
    {{ candidates() | indent }}
),

candidates AS (FROM allowed WHERE listeners > 0),

hidden AS MATERIALIZED (
{% call(is_for_user) depending_on(is_for_user) %}
    {{ hidden("own_songs" if is_for_user else "played") | indent }}
{% endcall %}
),

-- What `next` would list, far enough down to choose from.
{% with n = sql("3 * (%s + %s)" % (n | literal, waiting())), lists_new_songs = false %}
{% include "method/next/5_list.sql" %},
{% endwith %}

named AS NOT MATERIALIZED (SELECT song_key, song_id, title, artist, {{ ARTIST_GROUP }} AS artist_group FROM {{ store }}.catalogue),
seed_artists AS MATERIALIZED (FROM named JOIN ({{ store }}.song_counts JOIN seed_steps USING (song_key)) USING (song_key) WHERE listeners > 0),
next_best AS MATERIALIZED (FROM named JOIN (SELECT song_key, source, rank AS nearness FROM best) USING (song_key)),

{# On a large store, counting the listeners of hundreds of artists would take seconds. #}
near AS MATERIALIZED (
    {{ "FROM next_best" if state.is_large else by_alike_artists("next_best", "seed_artists") | indent }}
),

luck AS MATERIALIZED (SELECT {{ case(given(seed), seed | literal, "(random() * 1e9)::BIGINT") }} AS lucky_number),

-- Songs with no listener, if the list may run short, as it can once versions are merged.
new_songs AS (
    SELECT song_key, song_id, title, artist, named.artist_group
    FROM named
    JOIN (FROM allowed ANTI JOIN hidden USING (song_key) WHERE listeners = 0) USING (song_key)
    CROSS JOIN (SELECT count(*) FROM next_best HAVING count(*) < 3 * {{ n | literal }})
    WHERE artist IS NOT NULL
),

offered AS (
    SELECT *, false AS is_new FROM near
    UNION ALL BY NAME (
        {{ new_after("near", "new_songs", "seed_artists", "(FROM luck)") | indent(8) }}
    )
    -- The seeds, but for stand-ins, which may be played.
    UNION ALL BY NAME
    FROM named SEMI JOIN (FROM seeds WHERE through_artist IS NULL) USING (song_key)
),

queue AS MATERIALIZED (
    {{ queue("offered") | indent }}
),

start AS (SELECT song_key, artist_group FROM seed_artists ORDER BY step DESC, song_key LIMIT 1),

queued_songs AS MATERIALIZED (
    SELECT song_key, listeners, 1 AS weight
    FROM {{ store }}.song_counts JOIN (SELECT song_key FROM queue UNION SELECT song_key FROM start) USING (song_key)
),

-- Order says best what flows from a song. Shared listeners say it next best, where they are quick to count.
pairs AS (
    SELECT heard_key, song_key, 1 AS kind, strength
    FROM (
        {{ followers_of("queued_songs", next_model) | indent(8) }}
    )
{% if state.sizes.is_small or not state.sizes.has_order %}
    UNION ALL
    SELECT heard_key, song_key, 2, similarity
    FROM (
        -- Counting the pairs of a long radio's every song would take too long.
        WITH first_songs AS MATERIALIZED (
            FROM queued_songs ANTI JOIN (FROM queue WHERE place > {{ 1000 if state.sizes.is_small else 150 }}) USING (song_key)
        ),

        first_pairs AS (
            {{ intersections_with("first_songs", "first_songs", jaccard) | indent(12) }}
        )
        {{ similarities("first_pairs", "first_songs", jaccard) | indent(8) }}
    )
{% endif %}
),

links AS MATERIALIZED (
    SELECT heard_key AS song_key, min_by(song_key, (kind, -{{ rounded("strength", false) }}, place), {{ sequence.FOLLOWERS }}) AS leads_to
    FROM pairs JOIN queue USING (song_key)
    WHERE song_key <> heard_key
    GROUP BY heard_key
),

played_in_order AS (
    {{ walk("queue", "links", "start", "(FROM luck)") | indent }}
)

SELECT {{ user | literal }}::VARCHAR AS user_id, step AS rank, song_id, title, artist, source
FROM played_in_order JOIN queue USING (song_key)
ORDER BY step
