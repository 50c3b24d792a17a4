{% import "api/arguments.sql" as option %}
{% import "api/model.sql" as model with context %}
-- The n artists most similar to one: one row per artist who shares a listener, most similar first.
-- A saved model was chosen for songs, so it does not apply.
CREATE OR REPLACE MACRO similar_artists(name, {{ option.parameters(["n"] + groups.counted) }}) AS TABLE
WITH wanted_artist AS MATERIALIZED (FROM {{ store }}.find_artist(name)),

answer AS (
    FROM {{ store }}.nearest_artists(
        'wanted_artist', n::BIGINT,
{% for setting in groups.counted %}
        {{ model.asked(setting) }}{{ "," if not loop.last }}
{% endfor %}
    )
)

FROM query_table(CASE
    WHEN measure::VARCHAR = 'ease' THEN {{ option.refuse("EASE is learned for songs, so it does not apply to artists.") }}
    {{ option.checks(["n"] + groups.counted) }}
    {{ model.setting_checks(groups.counted) }}
    ELSE 'answer'
END) AS artists
ORDER BY artists.rank;
