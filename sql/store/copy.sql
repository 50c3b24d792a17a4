-- Copies a whole database into an empty one.
COPY FROM DATABASE {{ source }} TO {{ target }}{{ " (SCHEMA)" if tables }};
{% for table in tables %}
{% set name = table | map("identifier") | join(".") %}
INSERT INTO {{ target }}.{{ name }} FROM {{ source }}.{{ name }};
{% endfor %}
