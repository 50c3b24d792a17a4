{% import "api/arguments.sql" as option %}
{% import "api/next_model.sql" as model with context %}
{% import "api/next_seeds.sql" as seeds with context %}
{% from "method/next/1_sessions.sql" import latest_session, steps %}
{% set options = groups.filters + groups.next_model + ["indexed"] %}
-- The n best songs to play after these, which are in the order played, or after a user's latest
-- session: one row per song, best first. `by_id` says that the songs are ids, which saves time.
CREATE OR REPLACE MACRO next_songs(
    seed_songs := NULL, {{ option.parameters(["n", "why"]) }}, user := NULL, by_id := NULL,
    {{ option.parameters(options) }}
) AS TABLE
WITH {{ seeds.ASKED }},

own_plays AS (FROM {{ store }}.timeline JOIN asked USING (user_key)),

own_steps AS (
    {{ steps("own_plays", model.value("session_gap")) | indent }}
),

session_plays AS (
    {{ latest_session("own_steps") | indent }}
),

{{ seeds.played("session_plays") }},

heard AS (SELECT 0 AS asker, song_key FROM played),

listed AS (
    SELECT
        (SELECT songrec_user FROM wanted) AS user_id, rank, song_id, title, artist, score, source,
        why_text AS "why", reasons
    FROM {{ store }}.next_list('played', 'heard', n::BIGINT, why IS TRUE, {{ option.FILTERS }}, {{ model.ARGUMENTS }})
),

labelled AS (SELECT * EXCLUDE (reasons), {{ model.LABEL | indent }} AS model, reasons FROM listed),

answer AS (
    SELECT COLUMNS(lambda name: name NOT IN ('why', 'reasons') OR why IS TRUE)
    FROM query_table(CASE WHEN {{ model.IS_LABELLED }} THEN 'labelled' ELSE 'listed' END)
)

FROM query_table(CASE
    {{ option.checks(["n", "why"] + options) }}
    {{ seeds.CHECKS }}
{% if not has_order %}
    WHEN n > 0 THEN error('No order: no play in the data has an exact time or a session, so nothing '
        || 'says what follows what. Load with --time-column or --session-column, or use recommend.')
{% endif %}
    {{ model.CHECKS }}
    ELSE 'answer'
END) AS songs
ORDER BY songs.rank;
