-- Copies a table's rows to another database. Of a table with links to itself, it copies the rows
-- that are still missing and whose parents are there.
{% set names = columns | map("identifier") | join(", ") %}
INSERT INTO {{ target }}.{{ table }} ({{ names }})
SELECT {{ names }} FROM {{ source }}.{{ table }} AS child
{% for pairs in links or [] %}
{{ "WHERE" if loop.first else "AND" }} (
    {% for column, _ in pairs %}child.{{ column | identifier }} IS NULL OR {% endfor %}
    EXISTS (
        FROM {{ target }}.{{ table }} AS parent
        WHERE true{% for column, key in pairs %} AND parent.{{ key | identifier }} = child.{{ column | identifier }}{% endfor %}
    )
)
{% endfor %}
{% if links %}
EXCEPT ALL
SELECT {{ names }} FROM {{ target }}.{{ table }}
{% endif %}
