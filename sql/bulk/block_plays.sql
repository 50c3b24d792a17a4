{% from "method/askers.sql" import user_plays with context %}
-- One row per user of the relation songrec_askers and heard song.
CREATE OR REPLACE TEMP TABLE songrec_plays AS
{{ user_plays("songrec_askers") }}
WHERE user_key BETWEEN {{ keys.min() }} AND {{ keys.max() }};
