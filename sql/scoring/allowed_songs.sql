{% from "method/filters.sql" import ARTIST_GROUP, SONG_CONDITIONS with context %}
{% from "scoring/parameters.sql" import FILTERS, any_given, is_given %}
-- One row per song that the filters allow for anyone.
CREATE OR REPLACE MACRO {{ store }}.allowed_songs({{ FILTERS }}) AS TABLE
WITH all_songs AS (SELECT song_key, listeners, popularity_rank, NULL AS artist_group FROM {{ store }}.song_counts),

passed_0 AS (FROM {{ store }}.song_counts JOIN {{ store }}.catalogue USING (song_key)),

{% for name, condition in SONG_CONDITIONS.items() %}
by_{{ name }} AS (FROM passed_{{ loop.index0 }} WHERE {{ condition.format(value=name) }}),
passed_{{ loop.index }} AS (
    FROM query_table(CASE WHEN {{ is_given(name) }} THEN 'by_{{ name }}' ELSE 'passed_{{ loop.index0 }}' END)
),

{% endfor %}
passing_songs AS (
    SELECT
        song_key, listeners, popularity_rank,
        CASE WHEN max_per_artist IS NOT NULL THEN {{ ARTIST_GROUP }} END AS artist_group
    FROM passed_{{ SONG_CONDITIONS | length }}
)

FROM query_table(CASE
    WHEN {{ any_given(groups.song_filters + ["max_per_artist"]) }} THEN 'passing_songs'
    ELSE 'all_songs'
END);
