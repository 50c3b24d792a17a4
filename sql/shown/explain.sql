{% import "shown/steps.sql" as steps with context %}
{% import "method/reasons.sql" as reasons with context %}
{% from "method/new_songs.sql" import song_named with context %}
WITH {{ steps.of_seeds(seeds | literal, amounts | literal, parts) if seeds else steps.of_user(user | literal, recency=recency) }},

{{ steps.terms("played", model, indexed, parts) }},

{% if model.artist_boost %}
{% call steps.step("song") %}{{ song_named(song | literal) }}{% endcall %},
{% else %}
song AS (FROM {{ store }}.song_counts JOIN {{ store }}.find_songs({{ song | literal }}, false) USING (song_key)),
{% endif %}

{% call steps.step("shares") %}{{ reasons.shares("(FROM terms SEMI JOIN song USING (song_key))", "heard") }}{% endcall %},

{% call steps.step("explanation") %}{{ reasons.explanation("shares", "heard", "song", unlisted, "parts" if parts) }}{% endcall +%}

SELECT *{{ ", %s AS model" % label | literal if label }}
FROM explanation
ORDER BY {{ reasons.largest_first("heard_song_id") }};
