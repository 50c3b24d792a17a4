-- One row: about how many pairs the method would count for this asker.
WITH
{% if seeds %}
seeds AS ({{ seeds }}),
{% endif %}
{% include "method/seeds.sql" if seeds else "method/users.sql" +%}

SELECT coalesce(sum(listeners), 0) * {{ state.sizes.listens // state.sizes.users }} FROM heard
