{# SQLite: a cell, which may hold any type, as text. A whole float is written 7, not 7.0, and a
   large blob is a picture, not a name. Numbers sort before text, and text before blobs: comparing
   is quicker than typeof. The + keeps the column's type from converting the other side. #}
{% macro as_text(cell) -%}
    CASE
        WHEN +{{ cell }} < '' THEN CASE
            WHEN {{ cell }} = CAST({{ cell }} AS INTEGER) THEN CAST({{ cell }} AS INTEGER)
            ELSE {{ cell }}
        END || ''
        WHEN +{{ cell }} < x'' THEN {{ cell }}
        WHEN length({{ cell }}) < 4096 THEN CAST({{ cell }} AS TEXT)
    END
{%- endmacro %}
