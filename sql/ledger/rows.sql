{# A row that its time does not identify. #}
{% set IS_UNTIMED = "(played_at IS NULL OR is_date_only)" %}

{# Not hash(), which may differ between versions of DuckDB. #}
{% macro mark(salt) -%}
md5_number_lower(concat_ws(
    chr(31), {{ salt | literal }}, user_id, song_id, play_count, epoch_us(played_at), session_id, "position"
))
{%- endmacro %}

{# The untimed rows of one input in order, each with a hash of itself and the three before it. #}
{% macro marked(view, salt) -%}
SELECT
    mark,
    row_number() OVER () AS place,
    (mark::HUGEINT + 3 * lag(mark, 1, 0) OVER ()::HUGEINT + 5 * lag(mark, 2, 0) OVER ()::HUGEINT
        + 7 * lag(mark, 3, 0) OVER ()::HUGEINT) % 4294967296 AS ending
FROM (SELECT {{ mark(salt) }} AS mark FROM {{ view }} WHERE {{ IS_UNTIMED }})
{%- endmacro %}

{# Every row of one input. The first `old_rows` are known, and so are the first `known` untimed. #}
{% macro judged(view, known, old_rows) -%}
SELECT
    *,
    row_number() OVER () <= {{ old_rows }}
        OR {{ IS_UNTIMED }} AND sum({{ IS_UNTIMED }}::INTEGER) OVER (ROWS UNBOUNDED PRECEDING) <= {{ known }}
        AS is_known
FROM {{ view }}
{%- endmacro %}
