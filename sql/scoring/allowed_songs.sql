{% from "method/filters.sql" import ARTIST_GROUP, SONG_CONDITIONS with context %}
{% from "scoring/parameters.sql" import FILTERS, any_given, is_given %}
-- One row per song that the filters allow for anyone. The first d places always hold d songs that
-- may share a list, if that many exist.
CREATE OR REPLACE MACRO {{ store }}.allowed_songs({{ FILTERS }}) AS TABLE
WITH all_songs AS (
    SELECT song_key, listeners, popularity_rank, NULL AS artist_group, popularity_rank AS place
    FROM {{ store }}.song_counts
),

passed_0 AS (FROM {{ store }}.song_counts JOIN {{ store }}.catalogue USING (song_key)),

{% for name, condition in SONG_CONDITIONS.items() %}
by_{{ name }} AS (FROM passed_{{ loop.index0 }} WHERE {{ condition.format(value=name) }}),
passed_{{ loop.index }} AS (
    FROM query_table(CASE WHEN {{ is_given(name) }} THEN 'by_{{ name }}' ELSE 'passed_{{ loop.index0 }}' END)
),

{% endfor %}
placed_songs AS MATERIALIZED (
    SELECT * EXCLUDE (within_cap), sum(within_cap::INTEGER) OVER (ORDER BY popularity_rank) AS place
    FROM (
        SELECT
            song_key, listeners, popularity_rank, {{ ARTIST_GROUP }} AS artist_group,
            max_per_artist IS NULL OR max_per_artist
                >= row_number() OVER (PARTITION BY {{ ARTIST_GROUP }} ORDER BY popularity_rank)
                AS within_cap
        FROM passed_{{ SONG_CONDITIONS | length }}
    )
)

FROM query_table(CASE
    WHEN {{ any_given(groups.filters | reject("in", groups.history_filters)) }} THEN 'placed_songs'
    ELSE 'all_songs'
END);
