{# Whether the column `time` has a value. A player with no clock writes 0. #}
{% set HAS_TIME = "coalesce(time NOT IN ('', ' ', '0'), false)" %}

{# The column `time` in UTC, or NULL if none of the formats reads it. Going through the epoch
   keeps the session's time zone out of it. #}
{% macro played_at(formats) -%}
make_timestamp(coalesce(
{% for format in formats %}
{% if format == "iso" %}
    CASE
        -- The cast alone would take 03/04/19 as a day in the year 3.
        WHEN NOT (time LIKE '____-%' OR time LIKE '____/%') THEN NULL
        WHEN strlen(time) <= 16 OR ends_with(time, 'Z')
            OR NOT regexp_matches(time, ':.*[-+A-Za-z]') THEN epoch_us(try_cast(time AS TIMESTAMP))
        ELSE epoch_us(try_cast(regexp_replace(time, ' ([-+][\d:]+)$', '\1') AS TIMESTAMPTZ))
    END
{% elif format == "epoch" %}
    -- Seconds from 1973 or milliseconds from 1990, to 2100. Other numbers could be anything.
    CASE
        WHEN try_cast(time AS DOUBLE) BETWEEN 1e8 AND 4.1e9 THEN (time::DOUBLE * 1e6)::BIGINT
        WHEN try_cast(time AS DOUBLE) BETWEEN 6.3e11 AND 4.1e12 THEN (time::DOUBLE * 1e3)::BIGINT
    END
{% elif format in ("seconds", "milliseconds") %}
    try_cast(try_cast(time AS DOUBLE) * {{ "1e6" if format == "seconds" else "1e3" }} AS BIGINT)
{% else %}
{% set parsed = "epoch_us(try_strptime(time, " ~ format | literal ~ "))" %}
    -- %Y also reads a year of two digits, as one long before 1900.
    CASE WHEN {{ parsed }} >= -2208988800000000 THEN {{ parsed }} END
{% endif %}
    {{ "," if not loop.last }}
{% endfor %}
))
{%- endmacro %}

{# The same, where a clock time that names no zone is one of `zone`. #}
{% macro played_at_in(formats, zone, counts_local_seconds) -%}
{% if zone and (counts_local_seconds or formats[0] not in ("epoch", "seconds", "milliseconds")) -%}
    CASE
        WHEN {{ is_date_only(formats) }} OR regexp_matches(time, '(?i):\d\d(\.\d+)? ?([-+]\d|[^\d\s:.AP]|[AP][^M])')
            THEN {{ played_at(formats) }}
        ELSE make_timestamp(epoch_us(timezone({{ zone | literal }}, {{ played_at(formats) }})))
    END
{%- else -%}
    {{ played_at(formats) }}
{%- endif %}
{%- endmacro %}

{% macro is_date_only(formats) -%}
{% if formats[0] in ("epoch", "seconds", "milliseconds") -%}
    false
{%- elif formats | length == 1 and formats[0] != "iso" -%}
    NOT regexp_matches({{ formats[0] | literal }}, '%-?[HIXcT]')
{%- else -%}
    NOT contains(time, ':')
{%- endif %}
{%- endmacro %}
