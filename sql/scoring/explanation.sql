{% from "method/1_listeners.sql" import heard with context %}
{% from "method/reasons.sql" import explanation with context %}
{% from "scoring/parameters.sql" import MODEL %}
{% set unlisted = "CASE WHEN indexed OR measure = 'ease' THEN NULL ELSE 0 END" %}
-- One row per heard song. `song` has the asker, song_key, listeners and artist_group of the song to explain.
CREATE OR REPLACE MACRO {{ store }}.explanation(plays, song, {{ MODEL }}, parts := NULL) AS TABLE
WITH heard AS MATERIALIZED (
    {{ heard("query_table(plays)", "weighting") | indent }}
),

song_shares AS (FROM {{ store }}.shares('heard', song, {{ MODEL }}, parts := parts)),

by_song AS (
    {{ explanation("song_shares", "heard", "query_table(song)", unlisted) | indent }}
),

by_part AS (
    {{ explanation("song_shares", "heard", "query_table(song)", unlisted, "query_table(parts)") | indent }}
)

FROM query_table(CASE WHEN parts IS NULL THEN 'by_song' ELSE 'by_part' END);
