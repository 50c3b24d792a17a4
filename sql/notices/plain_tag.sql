{% from "store/described.sql" import DETAILS, NAMES with context %}
{% set fields = {} %}
{% for name in ["song_id"] + NAMES + DETAILS %}{{ fields.update({name: name}) or "" }}{% endfor %}
{% for own in state.own_columns %}{{ fields.update({own.name.lower(): own.field}) or "" }}{% endfor %}
{% set field = fields.get(column.lower(), "NULL") %}
-- One row, if a cell or an item of it is spelt as the value. Unlike tagged_songs, it stops at the first.
SELECT true
FROM {{ store }}.{{ "tracks WHERE" if field in ["song_id", "track_id"] + NAMES else "details WHERE is_current AND" }}
    regexp_matches({{ field }}::VARCHAR, '(?i)(^|[;|,"]) *' || regexp_escape({{ value | literal }}) || ' *($|[;|,"])')
LIMIT 1
