{% set is_narrowed = true %}
{% from "method/reasons.sql" import explained with context %}
-- The rows of the relation songrec_users, which are some users' lists, with their reasons.
WITH
{% include "method/users.sql" %},

contenders AS MATERIALIZED (SELECT asker, song_key, place, rank, score FROM songrec_users),

{% include "method/terms.sql" +%}

SELECT place, rank, song_key, score, why_text AS why, reasons
FROM (
    {{ explained("contenders", "terms") | indent }}
)
ORDER BY place, rank
