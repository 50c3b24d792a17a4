{# Gives `played` and `heard`, from `seeds`: song_key, weight and through_artist, which names the
   artist for whom a song stands in. #}
{% from "method/1_heard.sql" import heard with context %}
{% from "method/choose.sql" import case %}
played AS (
    SELECT DISTINCT song_key FROM seeds
{% if has_artists %}
    -- A stand-in does not count as heard, but new_artists rules out its artist.
    WHERE {{ case(filters.new_artists, "true", "through_artist IS NULL") }}
{% endif %}
),

heard AS MATERIALIZED (
    {{ heard("(SELECT song_key, sum(weight) AS weight FROM seeds WHERE weight > 0 GROUP BY song_key)") | indent }}
)
