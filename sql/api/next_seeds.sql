{# Where `next_songs` and `radio` start: from the songs `seed_songs`, or from a `user`. #}
{% from "api/arguments.sql" import refuse %}
{% from "method/askers.sql" import user_key with context %}
{% from "names/spellings.sql" import as_list %}

{# The CTEs `wanted`, with the arguments, and `asked`, with the user's key. #}
{% set ASKED -%}
wanted AS MATERIALIZED (SELECT user::VARCHAR AS songrec_user, {{ as_list("seed_songs") }} AS songrec_songs),

asked AS (
    {{ user_key("(SELECT songrec_user FROM wanted)") | indent }}
)
{%- endset %}

{# The CTE `played`, of song_key and step: the seed songs, or else the relation `of_user`.
   With `by_artist` it has one row per step and song that stands for it, with through_artist and part. #}
{% macro played(of_user) -%}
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

plays_in_parts AS (
    SELECT song_key, step, through_artist, part
    FROM {{ store }}.seed_meanings((SELECT songrec_songs FROM wanted), (SELECT len(songrec_songs) > 1 FROM wanted))
    JOIN given_plays USING (name)
),

played AS MATERIALIZED (
    SELECT unnest(
        coalesce(list(seed_play), error(CASE
            WHEN (SELECT songrec_user FROM wanted) IS NULL
                THEN 'Unknown song: none of these songs is in the data. Try search.'
            ELSE 'No order: this user has no play with an exact time or a session. Use recommend.'
        END)),
        recursive := true
    )
    FROM query_table(CASE
        WHEN user IS NOT NULL THEN '{{ of_user }}'
        WHEN by_artist IS TRUE THEN 'plays_in_parts'
        WHEN by_id IS TRUE THEN 'plays_by_id'
        ELSE 'plays_by_name'
    END) AS seed_play
)
{%- endmacro %}

{% set HAS_PARTS = "(by_artist IS TRUE AND user IS NULL)" %}

{% set CHECKS %}
    WHEN (user IS NULL) = (seed_songs IS NULL) OR len({{ as_list("seed_songs") }}) = 0
        THEN {{ refuse("give either a user, or at least one song.") }}
{% endset %}
