{% from "names/spellings.sql" import as_list %}

{% macro stranger(user) %}error(concat('Unknown user: "', {{ user }}, '" has no listens in the data.')){% endmacro %}

{# A stranger is an error, unless `may_be_unknown`: then their key is NULL. #}
{% macro user_key(user, may_be_unknown=false) -%}
SELECT coalesce(
    min(user_key),
    {{ "CASE WHEN NOT (%s) THEN %s END" % (may_be_unknown, stranger(user)) if may_be_unknown else stranger(user) }}
) AS user_key
FROM {{ store }}.users WHERE user_id = {{ user }}
{%- endmacro %}

{# The CTEs `asked` and `played`, for a user who must be in the data. #}
{% macro known_user(user) -%}
asked AS MATERIALIZED (
    -- A caller's column can be the argument, so that is read where none of ours is in sight.
    SELECT coalesce(min(songrec_key), {{ stranger(user) }}) AS songrec_key, min(songrec_id) AS songrec_id
    FROM {{ store }}.users AS songrec_users (songrec_id, songrec_key)
    WHERE songrec_id = {{ user }}::VARCHAR
),

played AS (
    SELECT unnest(song_keys) AS song_key FROM {{ store }}.histories JOIN asked ON user_key = songrec_key
)
{%- endmacro %}

{# `users` has user_key, and `asker` is the number by which each goes on. #}
{% macro user_plays(users, asker="asker") -%}
SELECT {{ asker }}, unnest(song_keys) AS song_key, unnest(play_counts) AS play_count
FROM {{ store }}.histories JOIN {{ users }} USING (user_key)
{%- endmacro %}

{# Naming a song twice does not make it count twice. #}
{% macro seed_plays(songs, amounts, by_id=none) -%}
SELECT song_key, coalesce(max(amount), 1) AS play_count
FROM {{ store }}.find_songs({{ songs }}, false{{ ", are_ids := " ~ by_id if by_id }})
JOIN (SELECT unnest({{ as_list(songs) }}) AS name, unnest({{ amounts }}::DOUBLE[]) AS amount) USING (name)
GROUP BY song_key
{%- endmacro %}
