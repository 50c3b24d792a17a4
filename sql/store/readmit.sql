{% from "store/digest.sql" import digest with context %}
DELETE FROM {{ store }}.forgotten
WHERE digest IN (
    SELECT unnest([{{ digest("user", "id") }}, {{ digest("song", "id") }}])
    FROM unnest({{ ids | literal }}::VARCHAR[]) AS ids (id)
)
