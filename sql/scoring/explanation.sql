{% from "method/1_listeners.sql" import heard with context %}
{% from "method/reasons.sql" import explanation with context %}
{% from "scoring/parameters.sql" import MODEL %}
-- One row per heard song. `song` has the asker, song_key and listeners of the song to explain.
CREATE OR REPLACE MACRO {{ store }}.explanation(plays, song, {{ MODEL }}) AS TABLE
WITH heard AS MATERIALIZED (
    {{ heard("query_table(plays)", "weighting") | indent }}
)

{{ explanation(
    "%s.shares('heard', song, %s)" % (store, MODEL), "heard", "query_table(song)",
    "CASE WHEN indexed OR measure = 'ease' THEN NULL ELSE 0 END"
) }};
