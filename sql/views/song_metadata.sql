{% from "store/described.sql" import DETAILS, NAMES, song_names with context %}
{# Values are stored as text, so that nothing is lost if a later file gives a column another type. #}
{% macro typed(text, type) -%}
{% if type == "VARCHAR[]" %}
CASE
        WHEN starts_with({{ text }}, '[') AND json_valid({{ text }}) THEN json_extract_string({{ text }}, '$[*]')
        WHEN {{ text }} IS NOT NULL THEN [{{ text }}]
    END
{%- elif type and type.endswith("[]") %}try_cast(try_cast({{ text }} AS JSON) AS {{ type }})
{%- elif type and type != "VARCHAR" %}try_cast({{ text }} AS {{ type }})
{%- else %}{{ text }}{% endif %}
{%- endmacro %}
CREATE OR REPLACE VIEW song_metadata AS
SELECT
    named.song_id,
    named.{{ NAMES | join(", named.") }},
    details.{{ DETAILS | join(", details.") }},
{% for own in state.own_columns %}
    {{ typed("named.track_id" if own.field == "track_id" else "details." ~ own.field, own.type) }} AS {{ own.name | identifier }},
{% endfor %}
FROM (
    {{ song_names() | indent }}
) AS named
LEFT JOIN (FROM {{ store }}.details WHERE is_current) AS details ON details.song_id = named.song_id;
COMMENT ON VIEW song_metadata IS 'One row per described song, heard or not, with every column of its metadata.{{ mark }}';
