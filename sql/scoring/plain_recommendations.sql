{% from "method/askers.sql" import known_user with context %}
{% from "method/chain.sql" import chain with context %}
-- The method as `--show-sql` prints it, which answers a question with no options on a small store.
-- Having no choices to make, it starts several times as fast as `recommendations`.
CREATE OR REPLACE MACRO {{ store }}.plain_recommendations(user, n) AS TABLE
WITH {{ known_user("user") }},

{{ chain("played", "songrec_id", "n") }}
CROSS JOIN asked;
