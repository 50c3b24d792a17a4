-- Users who came in several parts are each in order only within their part, and slow to look up.
CREATE OR REPLACE TABLE {{ store }}.users AS FROM {{ store }}.users ORDER BY user_id;
