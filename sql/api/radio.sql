{% import "api/arguments.sql" as option %}
{% import "api/next_model.sql" as model with context %}
{% import "api/next_seeds.sql" as seeds with context %}
{% from "method/artist_seeds.sql" import known %}
{% from "method/askers.sql" import user_plays with context %}
{% set options = groups.walk + groups.filters + ["indexed"] %}
-- A playlist that stays near some songs, or near what a user plays: one row per song, in order.
CREATE OR REPLACE MACRO radio(
    seed_songs := NULL, n := {{ radio_length }}, user := NULL, by_id := NULL, {{ option.parameters(options) }},
    by_artist := NULL
) AS TABLE
WITH {{ seeds.ASKED }},

own_songs AS ({{ user_plays("asked", "0 AS asker") }}),

-- The songs played last or, without times, most.
favourites AS (
    SELECT song_key, -row_number() OVER (ORDER BY last_played DESC NULLS LAST, play_count DESC, popularity_rank) AS step
    FROM {{ store }}.song_counts
    JOIN own_songs USING (song_key)
    LEFT JOIN (
        SELECT song_key, max(played_at) AS last_played
        FROM {{ store }}.timeline JOIN asked USING (user_key)
        GROUP BY song_key
    ) USING (song_key)
    ORDER BY 2 DESC
    LIMIT {{ sequence.LATEST_PLAYS }}
),

{{ seeds.played("favourites") }},

seeds_heard AS (SELECT 0 AS asker, song_key FROM played),
parts_heard AS ({{ known("played", "new_artists") }}),

heard AS (
    FROM query_table(CASE WHEN {{ seeds.HAS_PARTS }} THEN 'parts_heard' WHEN user IS NULL THEN 'seeds_heard' ELSE 'own_songs' END)
),

answer AS (
    SELECT (SELECT songrec_user FROM wanted) AS user_id, *
    FROM {{ store }}.radio_list(
        'played', 'heard', n::BIGINT, coalesce(adventure::DOUBLE, {{ declared.adventure.default }}), seed::BIGINT,
        {# A user's radio plays what they know, as well as what they do not. #}
        {{ option.FILTERS | replace("include_heard", "include_heard IS TRUE OR user IS NOT NULL") }}, indexed IS TRUE,
        {{ seeds.HAS_PARTS }}
    )
)

FROM query_table(CASE
    {{ option.checks(["n"] + options) }}
    {{ seeds.CHECKS }}
    {{ model.NEEDS_INDEX }}
    ELSE 'answer'
END) AS songs
ORDER BY songs.rank;
