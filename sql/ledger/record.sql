-- Replaces the entries of logs that have grown, and adds those of new ones.
{% if gone %}
DELETE FROM {{ store }}.sources WHERE entry IN {{ gone | literal }};
{% endif %}
INSERT INTO {{ store }}.sources SELECT unnest({{ added | literal }});
