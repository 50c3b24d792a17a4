{% from "store/described.sql" import DETAILS, NAMES, song_names with context %}
{% set columns = {} %}
{% for name in ["song_id"] + NAMES + DETAILS %}{{ columns.update({name: name}) or "" }}{% endfor %}
{% for own in state.own_columns %}{{ columns.update({own.name: own.field}) or "" }}{% endfor %}
{% set asked = "list_transform(json_keys(to_json(tags)), lambda songrec_name: lower(songrec_name))" %}
{% set unknown = "list_filter(%s, lambda songrec_asked: songrec_asked NOT IN %s)"
    % (asked, columns | map("lower") | list | literal) %}
{# Case and accents do not matter, nor the zeros that end a fraction. Punctuation does: C# is not C. #}
{% macro spelling(text) -%}
{% set plain = "regexp_replace(trim(%s), '^(-?\\d+)(?:\\.0*|(\\.\\d*[1-9])0*)$', '\\1\\2')" % text %}
{{ store }}.fold({{ plain }}) || regexp_replace({{ plain }}, '[\pL\pM\pN\s''’]', '', 'g')
{%- endmacro %}
-- One row per song that has any of the tags, a struct or a map from columns to one value or a list.
-- `has_all` says whether it has a value for each of those columns.
CREATE OR REPLACE MACRO {{ store }}.tagged_songs(tags) AS TABLE
WITH wanted AS (
    SELECT lower(tag.key) AS column_name, unnest(CASE
        WHEN tag.type = 'ARRAY' THEN json_extract_string(tag.value, '$[*]')
        ELSE [json_extract_string(tag.value, '$')]
    END) AS part
    FROM json_each(to_json(tags)) AS tag
),

song_names AS NOT MATERIALIZED (
    {{ song_names() | indent }}
),

-- The tags are constants, so only the columns that they name are read.
cells AS NOT MATERIALIZED (
{% for name, field in columns.items() %}
    SELECT {{ name | lower | literal }} AS column_name, song.song_id, song.{{ field }}::VARCHAR AS cell
{% if field in ["song_id", "track_id"] + NAMES %}
    FROM song_names AS song WHERE
{%- else %}
    FROM {{ store }}.details AS song WHERE song.is_current AND
{%- endif %} list_contains({{ asked }}, {{ name | lower | literal }})
    {{ "UNION ALL" if not loop.last }}
{% endfor %}
),

-- A cell matches as a whole, and by each item of the list that it may be.
parts AS (
    SELECT listed.column_name, listed.cell, unnest(list_distinct([listed.cell] || coalesce(
        CASE WHEN starts_with(listed.cell, '[') THEN coalesce(
            json_extract_string(try_cast(listed.cell AS JSON), '$[*]'), try_cast(listed.cell AS VARCHAR[])
        ) END,
        regexp_split_to_array(listed.cell, '[;|]') || regexp_split_to_array(listed.cell, '[;|,]')
    ))) AS part
    FROM (SELECT DISTINCT cells.column_name, cells.cell FROM cells) AS listed
),

matching_cells AS (
    SELECT parts.column_name, parts.cell
    FROM parts
    SEMI JOIN wanted
        ON wanted.column_name = parts.column_name
        AND {{ spelling("wanted.part") }}
            = {{ spelling("parts.part") }}
),

matching_songs AS (
    SELECT cells.song_id, count(*) = len(list_distinct({{ asked }})) AS has_all
    FROM cells
    SEMI JOIN matching_cells USING (column_name, cell)
    GROUP BY cells.song_id
)

FROM query_table(CASE
    WHEN json_type(to_json(tags)) <> 'OBJECT'
        THEN error('Bad option: tags must be a struct or a map, such as {genre: ''jazz''}.')
    WHEN len({{ unknown }}) > 0
        THEN error({{ "Bad option: the metadata has no column '" | literal }} || {{ unknown }}[1]
            || {{ ("'. Its columns are " ~ columns | join(", ") ~ ".") | literal }})
    ELSE 'matching_songs'
END);
