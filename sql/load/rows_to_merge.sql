-- One row: the gathered rows, and about as many as their users have in the store already.
SELECT coalesce(sum(len(entries)), 0)
{% if not is_first %}
    + count(entries) * {{ state.sizes.listens // state.sizes.users }}
{% endif %}
FROM gathered
