{# What was just played, as the CTE `played`: the songs `seed_songs`, or the latest session of `user`. #}
{% from "api/arguments.sql" import refuse %}
{% from "method/askers.sql" import user_key with context %}
{% from "method/next/1_sessions.sql" import latest_session, steps %}
{% from "names/spellings.sql" import as_list %}

{% macro just_played(session_gap) -%}
wanted AS MATERIALIZED (SELECT user::VARCHAR AS songrec_user, {{ as_list("seed_songs") }} AS songrec_songs),

own_plays AS (
    FROM {{ store }}.timeline
    JOIN ({{ user_key("(SELECT songrec_user FROM wanted)") | indent }}) USING (user_key)
),

own_steps AS (
    {{ steps("own_plays", session_gap) | indent }}
),

session_plays AS (
    {{ latest_session("own_steps") | indent }}
),

given_plays AS (
    SELECT unnest(songrec_songs) AS name, generate_subscripts(songrec_songs, 1) AS step FROM wanted
),

plays_by_id AS (SELECT song_key, step FROM {{ store }}.catalogue JOIN given_plays ON song_id = name),

-- One unknown song alone is an error that comes with suggestions.
plays_by_name AS (
    SELECT song_key, step
    FROM {{ store }}.find_songs((SELECT songrec_songs FROM wanted), (SELECT len(songrec_songs) > 1 FROM wanted))
    JOIN given_plays USING (name)
),

played AS MATERIALIZED (
    FROM query_table(CASE
        WHEN user IS NOT NULL THEN 'session_plays' WHEN by_id IS TRUE THEN 'plays_by_id' ELSE 'plays_by_name'
    END)
)
{%- endmacro %}

{% set CHECKS %}
    WHEN (user IS NULL) = (seed_songs IS NULL) OR len({{ as_list("seed_songs") }}) = 0
        THEN {{ refuse("give either a user, or at least one song.") }}
{% endset %}
