{% from "load/entries.sql" import gathered_part %}
-- One row per user of one part of the gathered rows.
CREATE OR REPLACE TEMP TABLE gathered AS SELECT DISTINCT user_id FROM {{ gathered_part(bucket) }};
