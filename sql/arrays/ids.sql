-- One row per user, or per song with a listener, in order of id.
SELECT {{ kind }}_id, {{ kind }}_key
{% if kind == "user" %}
FROM {{ store }}.users
{% else %}
FROM {{ store }}.catalogue JOIN {{ store }}.song_counts USING (song_key) WHERE listeners > 0
{% endif %}
ORDER BY 1
