{% from "store/described.sql" import FIELD_OF, TRACK_FIELDS with context %}
{% for name, field in FIELD_OF.items() if name | lower == column | lower %}
-- One row, if a cell or an item of it is spelt as the value. Unlike tagged_songs, it stops at the first.
SELECT true
FROM {{ store }}.{{ "tracks WHERE" if field in TRACK_FIELDS else "details WHERE is_current AND" }}
    regexp_matches({{ field }}::VARCHAR, '(?i)(^|[;|,"]) *' || regexp_escape({{ value | literal }}) || ' *($|[;|,"])')
LIMIT 1
{% else %}
SELECT true WHERE false
{% endfor %}
