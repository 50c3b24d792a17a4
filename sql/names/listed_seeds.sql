{# The seeds that Python has looked up, as a question takes them. #}
SELECT song_key, seed.* REPLACE (through_artist::VARCHAR AS through_artist)
FROM {{ store }}.catalogue JOIN (VALUES
{% for row in rows %}
    ({{ row | map("literal") | join(", ") }}),
{% endfor %}
) AS seed ({{ columns }}) USING (song_id)
