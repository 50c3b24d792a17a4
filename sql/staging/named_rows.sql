-- One row per row of one input of listens, with its song's id and names made whole.
{% from "staging/values.sql" import is_filled %}
{% macro name(role) -%}
{% if "line" in has -%}
    nullif(regexp_extract(trim(line), '^(.+?)\s[-–—]\s(.+)$', {{ 1 if role == "artist" else 2 }}), '')
{%- else -%}
    {{ "trim(%s)" % role if is_personal else role }}
{%- endif %}
{%- endmacro %}
{# A song known only by its title is told from its namesakes by its artist. #}
{% set by_name -%}
    CASE WHEN {{ is_filled("title") }} THEN concat_ws(' - ', nullif(artist, ''), title) END
{%- endset %}
SELECT
    * REPLACE (
{% if playlist is not none %}
        {{ playlist | literal }} AS session,
{% endif %}
{% if "user_id" not in has %}
        {{ (playlist or "me") | literal }} AS user_id,
{% endif %}
{% if "line" in has %}
        trim(line, ' ' || chr(9) || chr(26) || chr(65279))
{% elif "song_id" not in has %}
        {{ by_name }}
{% elif is_personal %}
        coalesce(nullif(song_id, ''), {{ by_name }})
{% else %}
        song_id
{% endif %}
            AS song_id
    ),
    song_id AS written_id
FROM (
    SELECT * REPLACE ({{ name("title") }} AS title, {{ name("artist") }} AS artist)
    FROM (
{% if rewrite %}
        SELECT * REPLACE ({% for role, sql in rewrite.items() %}{{ sql }} AS {{ role }}, {% endfor %}) FROM (
{% endif %}
{{ scan }}
{{ ")" if rewrite }}
    )
)
