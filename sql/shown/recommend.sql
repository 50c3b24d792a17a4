{% import "method/chain.sql" as chain with context %}
{% import "method/reasons.sql" as reasons with context %}
WITH {{ chain.of_seeds(seeds | literal, amounts | literal) if seeds else chain.of_user(user | literal, "true" if fallback) }},

{{ chain.terms("played", model, indexed) }},

{{ chain.ranking("terms", "heard", n, is_plain, filters) }}{{ "," if why }}

{% if why %}
{% call chain.step("shares") %}{{ reasons.shares("(FROM terms SEMI JOIN ranked USING (song_key))", "heard") }}{% endcall %},

{% call chain.step("strongest") %}{{ reasons.strongest("shares") }}{% endcall +%}

{% endif %}
-- The score is the mean: the sum, divided by {{ "the number of" if model.weighting == "none" else "the weights of the" }} heard songs.
SELECT
    {{ chain.columns(user | literal, "heard", is_plain) }}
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
FROM {{ store }}.catalogue
JOIN ranked USING (song_key)
{% if why %}
LEFT JOIN strongest USING (song_key)
{% endif %}
ORDER BY rank;
