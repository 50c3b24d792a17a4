{% from "store/described.sql" import FIELD_OF, NAMES, song_names with context %}
{% set asked = "list_transform(json_keys(to_json(%s)), lambda songrec_name: lower(songrec_name))" % wanted | literal %}
{% set booleans = state.own_columns | selectattr("type", "eq", "BOOLEAN") | map(attribute="name") | map("lower") | list %}
-- One row per song that has any of the tags, or with `needs_all` one for each column.
WITH wanted_tags AS (
    SELECT lower(tag.key) AS column_name, unnest(CASE
        WHEN tag.type = 'ARRAY' THEN json_extract_string(tag.value, '$[*]')
        ELSE [json_extract_string(tag.value, '$')]
    END) AS part
    FROM json_each(to_json({{ wanted | literal }})) AS tag
),

-- One row per song and column that is asked for.
cells AS NOT MATERIALIZED (
{% for name, field in FIELD_OF.items() if wanted is sql or name | lower in wanted | map("lower") %}
{% set table = store ~ ".catalogue" if field in ["song_id"] + NAMES else "(%s)" % song_names() if field == "track_id" else "(FROM %s.details WHERE is_current)" % store %}
    SELECT {{ name | lower | literal }} AS column_name, described.song_id, described.{{ field }}::VARCHAR AS cell
    FROM {{ table | indent }} AS described
{% if wanted is sql %}
    WHERE list_contains({{ asked }}, {{ name | lower | literal }})
{% endif %}
{% if not loop.last %}
    UNION ALL
{% endif %}
{% endfor %}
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
    FROM (SELECT DISTINCT cells.column_name, cells.cell FROM cells) AS listed
),

-- Case and accents do not matter, nor the zeros that end a fraction. Punctuation does: C# is not C.
-- These patterns take milliseconds to prepare, so both sides are spelled in one step.
spelled AS MATERIALIZED (
    SELECT
        plain.column_name, plain.cell,
        {{ store }}.fold(plain.part) || regexp_replace(plain.part, '[\pL\pM\pN\s''’]', '', 'g') AS spelling
    FROM (
        SELECT * REPLACE (regexp_replace(trim(sides.part), '^(-?\d+)(?:\.0*|(\.\d*[1-9])0*)$', '\1\2') AS part)
        FROM (FROM parts UNION ALL BY NAME FROM wanted_tags) AS sides
    ) AS plain
)

SELECT cells.song_id
FROM cells
SEMI JOIN (
    FROM spelled SEMI JOIN (FROM spelled AS sought WHERE sought.cell IS NULL) USING (column_name, spelling)
) USING (column_name, cell)
{% if needs_all is sql or needs_all and wanted | length > 1 %}
GROUP BY cells.song_id
HAVING count(*) = len(list_distinct({{ asked }})) OR NOT {{ needs_all | literal }}
{% endif %}
