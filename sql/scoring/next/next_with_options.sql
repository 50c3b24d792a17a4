{% import "api/arguments.sql" as option %}
{% import "api/next_model.sql" as model with context %}
{% from "method/artist_seeds.sql" import known %}
{% set options = ["why"] + groups.filters + groups.next_model + ["indexed"] %}
-- `next_songs`, for any store and options. `played` has song_key and step.
CREATE OR REPLACE MACRO {{ store }}.next_with_options(played, n, {{ options | join(", ") }}, has_parts) AS TABLE
WITH seeds_heard AS (SELECT 0 AS asker, song_key FROM query_table(played)),
parts_heard AS ({{ known("query_table(played)", "new_artists") }}),
heard AS (FROM query_table(CASE WHEN has_parts THEN 'parts_heard' ELSE 'seeds_heard' END)),

listed AS (
    SELECT rank, song_id, title, artist, score, source, why_text AS "why", reasons
    FROM {{ store }}.next_list(played, 'heard', n::BIGINT, why IS TRUE, {{ option.FILTERS }}, {{ model.ARGUMENTS }}, has_parts)
),

labelled AS (SELECT * EXCLUDE (reasons), {{ model.LABEL | indent }} AS model, reasons FROM listed),

answer AS (
    SELECT COLUMNS(lambda name: name NOT IN ('why', 'reasons') OR why IS TRUE)
    FROM query_table(CASE WHEN {{ model.IS_LABELLED }} THEN 'labelled' ELSE 'listed' END)
)

FROM query_table(CASE
    {{ option.checks(["n"] + options) }}
{% if not has_order %}
    WHEN n > 0 THEN error('No order: no play in the data has an exact time or a session, so nothing '
        || 'says what follows what. Load with --time-column or --session-column, or use recommend.')
{% endif %}
    {{ model.CHECKS }}
    ELSE 'answer'
END);
