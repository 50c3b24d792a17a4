{# SQLite: a cell, which may hold any type, as text. A whole float is written 7, not 7.0, and a
   large blob is a picture, not a name. #}
{% macro as_text(cell) -%}
    CASE typeof({{ cell }})
        WHEN 'text' THEN {{ cell }}
        WHEN 'real' THEN CASE
            WHEN {{ cell }} = CAST({{ cell }} AS INTEGER) THEN CAST({{ cell }} AS INTEGER)
            ELSE {{ cell }}
        END || ''
        WHEN 'blob' THEN CASE WHEN length({{ cell }}) < 4096 THEN CAST({{ cell }} AS TEXT) END
        ELSE CAST({{ cell }} AS TEXT)
    END
{%- endmacro %}
