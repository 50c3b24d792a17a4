{% import "shown/steps.sql" as steps with context %}
{% import "method/reasons.sql" as reasons with context %}
{% from "method/5_rank.sql" import rounded %}
{% from "method/artist_seeds.sql" import known %}
{% from "method/chain.sql" import chain with context %}
{% set asker = steps.of_seeds(seeds | literal, amounts | literal, parts) if seeds else steps.of_user(user | literal, "true" if fallback, recency) %}
-- Users and songs go by keys, which are quicker than ids. The catalogue has the songs' names.
{% if is_plain and not (filters or why or fallback or indexed) %}
WITH {{ asker }},

{{ chain("played", (user | literal) ~ "::VARCHAR" if seeds else user | literal, n) }}
{% else %}
WITH {{ asker }},

{{ steps.terms("played", model, indexed, parts) }},
{% if parts %}

known AS ({{ known("parts", "new_artists" in filters) }}),
{% endif %}

{{ steps.ranking("terms", "known" if parts else "played" if recency else "heard", n, is_plain, filters, is_boosted=model.artist_boost) }}{{ "," if why }}

{% if why %}
{% call steps.step("shares") %}{{ reasons.shares("(FROM terms SEMI JOIN ranked USING (song_key))", "heard") }}{% endcall %},

{% call steps.step("strongest") %}{{ reasons.strongest_seeds("shares", "parts") if parts else reasons.strongest("shares") }}{% endcall +%}

{% endif %}
-- The score is the mean: the sum, divided by {{ "the number of" if model.weighting == "none" else "the weights of the" }} heard songs.
SELECT
    {{ user | literal }}::VARCHAR AS user_id, rank, song_id, title, artist,
    coalesce({{ rounded("total", is_plain) }} / (SELECT sum(weight) FROM heard), 0) AS score
{% if why %}
    , {{ reasons.WHY | indent }} AS why
{% endif %}
{% if fallback %}
    , (SELECT user_key IS NULL FROM asked) AS fallback
{% endif %}
{% if label %}
    , {{ label | literal }} AS model
{% endif %}
{% if why %}
    , coalesce(reasons, []) AS reasons
{% endif %}
FROM {{ "all_songs" if model.artist_boost else store ~ ".catalogue" }}
JOIN ranked USING (song_key)
{% if why %}
LEFT JOIN strongest USING (song_key)
{% endif %}
{% endif %}
ORDER BY rank;
