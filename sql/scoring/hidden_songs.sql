{% from "method/filters.sql" import HIDDEN_SONGS with context %}
{% from "scoring/parameters.sql" import FILTERS, any_given %}
{% set related = HIDDEN_SONGS | reject("eq", "include_heard") | list %}
-- One row per asker and song that their own history rules out.
CREATE OR REPLACE MACRO {{ store }}.hidden_songs(heard, {{ FILTERS }}) AS TABLE
WITH heard_songs AS (
    {{ HIDDEN_SONGS.include_heard.format(heard="query_table(heard)") }} WHERE include_heard IS NOT TRUE
),

related_songs AS (
    FROM heard_songs
{% for name in related %}
    UNION FROM (
        {{ HIDDEN_SONGS[name].format(heard="query_table(heard)") | indent(8) }}
    ) WHERE {{ name }} IS TRUE
{% endfor %}
)

FROM query_table(CASE WHEN {{ any_given(related) }} THEN 'related_songs' ELSE 'heard_songs' END);
