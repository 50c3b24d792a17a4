{% from "bulk/asking.sql" import listed_new_songs with context %}
{% from "method/1_listeners.sql" import heard with context %}
{% from "method/reasons.sql" import strongest with context %}
{% from "scoring/parameters.sql" import arguments_for %}
-- One row per asker from `first` to `last` and listed song that has reasons.
{{ "INSERT INTO songrec_reasons" if first else "CREATE OR REPLACE TEMP TABLE songrec_reasons AS" }}
WITH played AS (FROM songrec_plays WHERE asker BETWEEN {{ first }} AND {{ last }}),

heard AS MATERIALIZED (
    {{ heard("played", model.weighting) | indent }}
),

listed AS MATERIALIZED (
    SELECT asker, song_key, listeners, artist_key AS artist_group
    FROM (
        SELECT song_key, listeners, NULL::VARCHAR AS artist_key FROM {{ store }}.song_counts
{% if has_new_songs %}
        UNION ALL
        SELECT song_key, listeners, artist_key FROM {{ listed_new_songs() | indent(8) }}
{% endif %}
    )
    JOIN songrec_lists USING (song_key)
    WHERE asker BETWEEN {{ first }} AND {{ last }}
)

{{ strongest("%s.shares('heard', 'listed', %s)" % (store, arguments_for(dict(model.values(), indexed=indexed)))) }};
