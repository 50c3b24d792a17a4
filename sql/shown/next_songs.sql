{% import "shown/steps.sql" as shown with context %}
{% import "method/next/4_seeds.sql" as step_4 with context %}
{% from "method/askers.sql" import user_key with context %}
{% from "method/next/1_sessions.sql" import latest_session, steps %}
{% from "method/next/3_followers.sql" import counted with context %}
{% from "method/5_rank.sql" import rounded %}
-- The songs that the order of plays gives. The filling of a short list, and the reasons, are in --show-sql=full.
{% if seeds %}
WITH played AS (
    SELECT song_key, step
    FROM {{ store }}.find_songs({{ seeds | literal }}, true)
    JOIN unnest({{ seeds | literal }}) WITH ORDINALITY AS given (name, step) USING (name)
),
{% else %}
WITH {% call shown.step("asked") %}{{ user_key(user | literal) }}{% endcall %},

{% call shown.step("own_steps") %}{{ steps("%s.timeline JOIN asked USING (user_key)" % store, model.session_gap) }}{% endcall %},

{% call shown.step("played") %}{{ latest_session("own_steps") }}{% endcall %},
{% endif %}

heard AS (SELECT 0 AS asker, song_key FROM played),

{% if indexed %}
followers AS (SELECT song_key AS heard_key, other_key AS song_key, strength FROM {{ store }}.followers),
{% else %}
{{ counted("heard", model) }},
{% endif %}

{% call shown.step("seeds") %}{{ step_4.weighed("played", model) }}{% endcall %},

{% call shown.step("terms") %}{{ step_4.terms("followers", "seeds", model) }}{% endcall %},

{{ shown.ranking("terms", "heard", n, false, filters, fills=false) }}

SELECT rank, song_id, title, artist, {{ rounded("total", false) }} / (SELECT sum(weight) FROM seeds) AS score
FROM {{ store }}.catalogue
JOIN ranked USING (song_key)
ORDER BY rank;
