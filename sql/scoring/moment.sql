-- The text of an ISO date or time as a TIMESTAMP in UTC. Anything else gives NULL. Going through the
-- epoch keeps the session's time zone out of it.
CREATE OR REPLACE MACRO {{ store }}.moment(given) AS CASE
    WHEN given NOT LIKE '____-%' THEN NULL
    WHEN regexp_matches(given, ':.*[-+A-Za-z]') THEN make_timestamp(epoch_us(try_cast(given AS TIMESTAMPTZ)))
    ELSE try_cast(given AS TIMESTAMP)
END;
