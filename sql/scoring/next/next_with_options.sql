{% import "api/arguments.sql" as option %}
{% import "api/next_model.sql" as model with context %}
{% set options = ["why"] + groups.filters + groups.next_model + ["indexed"] %}
-- `next_songs`, for any store and options. `played` has song_key and step.
CREATE OR REPLACE MACRO {{ store }}.next_with_options(played, n, {{ options | join(", ") }}) AS TABLE
WITH heard AS (SELECT 0 AS asker, song_key FROM query_table(played)),

listed AS (
    SELECT rank, song_id, title, artist, score, source, why_text AS "why", reasons
    FROM {{ store }}.next_list(played, 'heard', n::BIGINT, why IS TRUE, {{ option.FILTERS }}, {{ model.ARGUMENTS }})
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
