-- How the macros read their options of time. Anything that is not one gives NULL.
{% set seconds -%}
CASE
    WHEN typeof(written) = 'INTERVAL' THEN epoch(try_cast(written::VARCHAR AS INTERVAL))
    WHEN regexp_full_match(written::VARCHAR, {{ duration.pattern | literal }})
        THEN try_cast(left(written::VARCHAR, -1) AS DOUBLE) * CASE right(written::VARCHAR, 1)
            {%- for unit, length in seconds_in.items() %} WHEN '{{ unit }}' THEN {{ length }}{% endfor %} END
END
{%- endset %}
-- An INTERVAL as it is, or text such as '30d' as one.
CREATE OR REPLACE MACRO {{ store }}.duration(written) AS
CASE WHEN {{ seconds }} BETWEEN {{ duration.low }} AND {{ duration.high }} THEN to_seconds({{ seconds }}) END;

-- An ISO date or time as a TIMESTAMP in UTC. Going through the epoch keeps the session's zone out of it.
CREATE OR REPLACE MACRO {{ store }}.moment(written) AS CASE
    WHEN written NOT LIKE '____-%' THEN NULL
    WHEN regexp_matches(written, ':.*[-+A-Za-z]') THEN make_timestamp(epoch_us(try_cast(written AS TIMESTAMPTZ)))
    ELSE try_cast(written AS TIMESTAMP)
END;
