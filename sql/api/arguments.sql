{# The public macros' options, from their declarations in songrec_sql/options/. All are constants by
   the time a macro is bound, so `query_table(CASE ...)` picks one CTE, and the others are not even
   planned. #}
{% from "scoring/parameters.sql" import any_given, is_given %}

{% macro parameters(names) -%}
{% for name in names %}{{ name }} := {{ declared[name].default | literal }}{{ ", " if not loop.last }}{% endfor %}
{%- endmacro %}

{% macro refuse(message, value=none) -%}
error({{ ("Bad option: " ~ message) | literal }}{{ " || coalesce(%s::VARCHAR, 'NULL') || '.'" % value if value }})
{%- endmacro %}

{% macro is_allowed(value, option) -%}
{% set number = "try_cast(%s::VARCHAR AS DOUBLE)" % value %}
{% if option.kind == "choice" %}{{ value }}::VARCHAR IN {{ option.choices | list | literal }}
{%- elif option.kind == "flag" %}try_cast({{ value }} AS BOOLEAN) IS NOT NULL
{%- else %}{{ number }} BETWEEN {{ option.low }} AND {{ option.high }}
{{- " AND %s %% 1 = 0" % number if option.kind == "count" }}
{{- " AND %s > %s" % (number, option.low) if option.above_low }}
{%- endif %}
{%- endmacro %}

{# Branches of a CASE, which refuse a value that Python would. NULL is an option that is not given. #}
{% macro checks(names, required=("n",)) %}
{% for name in names if declared[name].kind not in ("names", "tags") %}
    WHEN {{ name ~ " IS NOT NULL AND" if name not in required }} ({{ is_allowed(name, declared[name]) }}) IS NOT TRUE
        THEN {{ refuse("%s must be %s, not " % (name, declared[name].wanted), name) }}
{% endfor %}
{% if "min_year" in names %}
    WHEN min_year::INTEGER > max_year::INTEGER THEN {{ refuse("min_year is after max_year.") }}
{% endif %}
{% endmacro %}

{% macro seed_checks(songs) %}
{% set seeds = "CASE WHEN typeof(%s) LIKE '%%]' THEN len(%s::VARCHAR[]) ELSE 1 END" % (songs, songs) %}
    WHEN {{ songs }} IS NULL OR {{ seeds }} = 0 THEN {{ refuse("give at least one song.") }}
    WHEN weights IS NOT NULL AND (play_counts IS NOT NULL OR weighting IS NOT NULL)
        THEN {{ refuse("weights cannot be given together with play_counts or weighting.") }}
{% for name in ("play_counts", "weights") %}
{% set wrong = "list_filter(%s::VARCHAR[], lambda amount: (%s) IS NOT TRUE)" % (name, is_allowed("amount", seed_amount)) %}
    WHEN CASE
        WHEN typeof({{ name }}) LIKE '%]' THEN len({{ name }}::VARCHAR[]) IS DISTINCT FROM {{ seeds }}
        ELSE {{ name }} IS NOT NULL
    END
        THEN {{ refuse(name ~ " must be a list with one number for each song.") }}
    WHEN len({{ wrong }}) > 0
        THEN {{ refuse("Each of %s must be %s, not " % (name, seed_amount.wanted), wrong ~ "[1]") }}
{% endfor %}
{% endmacro %}

{# The filters, as the private macros take them. #}
{% set FILTERS -%}
{% for name in groups.filters %}{{ name }}{{ "::BIGINT" if declared[name].kind == "count" }}{{ ", " if not loop.last }}{% endfor %}
{%- endset %}

{# Whether a call has an n of at most `most`, and none of `options`. These are the quickest tests that
   will do: whatever fails them is checked on the long way. #}
{% macro only_length(options, most) -%}
typeof(n) = 'INTEGER' AND n::INTEGER BETWEEN {{ declared.n.low }} AND {{ most }}
{%- for name in options +%}
AND {{ "typeof(%s) = '\"NULL\"'" % name if declared[name].kind == "names" else name ~ " IS NULL" }}
{%- endfor %}
{%- endmacro %}
