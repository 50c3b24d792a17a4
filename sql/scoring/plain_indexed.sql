{% from "method/askers.sql" import known_user with context %}
{% from "method/chain.sql" import chain with context %}
-- plain_recommendations from the index: the answer to a question whose only option is `indexed`.
CREATE OR REPLACE MACRO {{ store }}.plain_indexed(user, n) AS TABLE
WITH {{ known_user("user") }},

{{ chain("played", "songrec_id", "n", indexed=true) }}
CROSS JOIN asked;
