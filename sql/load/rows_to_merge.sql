-- One row: where the gathered users lie, and their rows, and about as many as their users have in the store already.
SELECT coalesce(min(rowid), 0), coalesce(max(rowid), 0), coalesce(sum(len(entries)), 0)
{% if not is_first %}
    + count(entries) * {{ state.sizes.listens // state.sizes.users }}
{% endif %}
FROM gathered
WHERE user_id IS NOT NULL
