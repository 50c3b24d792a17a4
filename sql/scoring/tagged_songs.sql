{% from "store/described.sql" import FIELD_OF, TRACK_FIELDS, song_names with context %}
{% set asked = "list_transform(json_keys(to_json(tags)), lambda songrec_name: lower(songrec_name))" %}
{% set known = FIELD_OF | map("lower") | list | literal %}
{% set unknown = "list_filter(%s, lambda songrec_asked: songrec_asked NOT IN %s)" % (asked, known) %}
{% set booleans = state.own_columns | selectattr("type", "eq", "BOOLEAN") | map(attribute="name") | map("lower") | list %}
{# One row per song and column that is asked for. `query` keeps the other columns from being planned. #}
{% macro cells(names_from) -%}
query(list_reduce(['SELECT NULL AS column_name, NULL AS song_id, NULL AS cell WHERE false'] || list_select([
{% for name, field in FIELD_OF.items() %}
{% set songs = names_from if field in TRACK_FIELDS else "current_details" %}
    {{ ("SELECT %s, song.song_id, song.%s::VARCHAR FROM %s AS song" % (name | lower | literal, field, songs)) | literal }},
{% endfor %}
], list_distinct(list_transform(
    {{ asked }},
    lambda songrec_column: list_position({{ known }}, songrec_column)
))), lambda songrec_all, songrec_next: songrec_all || ' UNION ALL ' || songrec_next))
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

current_details AS NOT MATERIALIZED (FROM {{ store }}.details WHERE is_current),

-- These are of all tracks, since merging a song's tracks is slow.
all_cells AS NOT MATERIALIZED (
    FROM {{ cells(store ~ ".tracks") | indent }}
),

-- A cell matches as a whole, and by each item of the list that it may be.
-- A boolean also matches as 1 or 0, and a midnight as its date.
parts AS (
    SELECT listed.column_name, listed.cell, unnest(list_distinct([
        listed.cell,
        CASE WHEN list_contains({{ booleans | literal }}::VARCHAR[], listed.column_name)
            THEN try_cast(listed.cell AS BOOLEAN)::INTEGER::VARCHAR END,
        CASE WHEN regexp_full_match(listed.cell, '\d{4}-\d\d-\d\d[ T]00:00:00(Z|\+00(:00)?)?') THEN listed.cell[:10] END
    ] || coalesce(
        CASE WHEN starts_with(listed.cell, '[') THEN coalesce(
            json_extract_string(try_cast(listed.cell AS JSON), '$[*]'), try_cast(listed.cell AS VARCHAR[])
        ) END,
        regexp_split_to_array(listed.cell, '[;|]') || regexp_split_to_array(listed.cell, '[;|,]')
    ))) AS part
    FROM (SELECT DISTINCT all_cells.column_name, all_cells.cell FROM all_cells) AS listed
),

-- Case and accents do not matter, nor the zeros that end a fraction. Punctuation does: C# is not C.
-- These patterns take milliseconds to prepare, so both sides are spelled in one step.
spelled AS MATERIALIZED (
    SELECT
        plain.column_name, plain.cell,
        {{ store }}.fold(plain.part) || regexp_replace(plain.part, '[\pL\pM\pN\s''’]', '', 'g') AS spelling
    FROM (
        SELECT * REPLACE (regexp_replace(trim(sides.part), '^(-?\d+)(?:\.0*|(\.\d*[1-9])0*)$', '\1\2') AS part)
        FROM (FROM parts UNION ALL BY NAME FROM wanted) AS sides
    ) AS plain
),

matching_cells AS MATERIALIZED (
    SELECT spelled.column_name, spelled.cell
    FROM spelled
    SEMI JOIN (FROM spelled AS sought WHERE sought.cell IS NULL) USING (column_name, spelling)
),

likely_tracks AS (
    FROM {{ store }}.tracks
    SEMI JOIN (FROM all_cells SEMI JOIN matching_cells USING (column_name, cell)) AS likely USING (song_id)
),

song_names AS (
    {{ song_names("likely_tracks") | indent }}
),

matches AS (
    SELECT cells.song_id
    FROM {{ cells("song_names") | indent }} AS cells
    SEMI JOIN matching_cells USING (column_name, cell)
),

by_one_column AS (SELECT matches.song_id, true AS has_all FROM matches),

by_several_columns AS (
    SELECT matches.song_id, count(*) = len(list_distinct({{ asked }})) AS has_all
    FROM matches
    GROUP BY matches.song_id
)

FROM query_table(CASE
    WHEN json_type(to_json(tags)) <> 'OBJECT'
        THEN error('Bad option: tags must be a struct or a map, such as {genre: ''jazz''}.')
    WHEN len({{ unknown }}) > 0
        THEN error({{ "Bad option: the metadata has no column '" | literal }} || {{ unknown }}[1]
            || {{ ("'. Its columns are " ~ FIELD_OF | join(", ") ~ ".") | literal }})
    WHEN len({{ asked }}) = 1 THEN 'by_one_column'
    ELSE 'by_several_columns'
END);
