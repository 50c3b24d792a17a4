{% set is_narrowed = true %}
{% from "method/1_heard.sql" import heard, weight with context %}
{% from "method/reasons.sql" import explained with context %}
-- One row per asker from `first` to `last` and listed song: its reasons.
{{ "INSERT INTO songrec_reasons" if first else "CREATE OR REPLACE TEMP TABLE songrec_reasons AS" }}
WITH played AS (FROM songrec_plays WHERE asker BETWEEN {{ first }} AND {{ last }} AND play_count > 0),

heard AS MATERIALIZED (
    {{ heard("played", weight("plays" if is_recent else model.weighting)) | indent }}
),

contenders AS MATERIALIZED (SELECT asker, song_key FROM songrec_lists WHERE asker BETWEEN {{ first }} AND {{ last }}),

{% include "method/terms.sql" +%}

FROM ({{ explained("contenders", "terms") | indent }});
