{# Gives `askers`, `played` and `heard`, for one user or for many. #}
{% from "method/1_heard.sql" import heard, weight with context %}
{% from "method/choose.sql" import case, depending_on %}
{% from "method/recency.sql" import recent_weights, required with context %}
{% set stranger = "error(concat('Unknown user: \"', %s, '\" has no listens in the data.'))" % user | literal %}
askers AS MATERIALIZED (
{% if many %}
    SELECT user_key AS asker, user_id, user_key
    FROM {{ store }}.users
    WHERE {{ case(given(user_ids), "user_id IN (SELECT unnest(%s))" % as_list(user_ids), "true") }}
        AND {{ case(given(first_user), "user_id >= %s" % first_user | literal, "true") }}
        AND {{ case(given(last_user), "user_id <= %s" % last_user | literal, "true") }}
{% else %}
    SELECT coalesce(min(user_key), {{ case(may_be_unknown, "NULL", stranger) }}) AS user_key
    FROM {{ store }}.users WHERE user_id = {{ user | literal }}
{% endif %}
),

played AS (
    SELECT {{ asker }}unnest(song_keys) AS song_key, unnest(play_counts) AS play_count
    FROM {{ store }}.histories JOIN askers USING (user_key)
),

heard AS MATERIALIZED (
{% call(is_recent) depending_on(is_recent) %}
{% if is_recent %}
    WITH weighed AS (
        {{ recent_weights("played", store ~ ".timeline JOIN askers USING (user_key)", model.weighting) | indent(8) }}
    )
    {{ heard("weighed" if many else required("weighed", "user")) | indent }}
    WHERE weight > 0
{% else %}
    {{ heard("played", weight(model.weighting)) | indent }}
{% endif %}
{% endcall %}
)
