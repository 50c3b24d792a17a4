-- An INTERVAL as it is, or text such as '30d' as one. Anything else gives NULL.
{% set option = declared.half_life %}
{% set seconds -%}
CASE
    WHEN typeof(given) = 'INTERVAL' THEN epoch(try_cast(given::VARCHAR AS INTERVAL))
    WHEN regexp_full_match(given::VARCHAR, {{ option.pattern | literal }})
        THEN try_cast(left(given::VARCHAR, -1) AS DOUBLE) * CASE right(given::VARCHAR, 1)
            {%- for unit, length in seconds_in.items() %} WHEN '{{ unit }}' THEN {{ length }}{% endfor %} END
END
{%- endset %}
CREATE OR REPLACE MACRO {{ store }}.duration(given) AS
CASE WHEN {{ seconds }} BETWEEN {{ option.low }} AND {{ option.high }} THEN to_seconds({{ seconds }}) END;
