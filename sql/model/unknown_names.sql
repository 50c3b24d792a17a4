-- The names in a filter's list that match nothing, so that the caller can say so.
CREATE OR REPLACE MACRO {{ store }}.unknown_songs(wanted_names) AS TABLE
SELECT unnest({{ store }}.as_list(wanted_names)) AS name
EXCEPT
SELECT name FROM {{ store }}.songs_named(wanted_names);

CREATE OR REPLACE MACRO {{ store }}.unknown_artists(wanted_names) AS TABLE
SELECT name
FROM (SELECT DISTINCT unnest({{ store }}.as_list(wanted_names)) AS name)
ANTI JOIN {{ store }}.catalogue ON artist_key = {{ store }}.fold(name);

CREATE OR REPLACE MACRO {{ store }}.unknown_users(wanted_names) AS TABLE
SELECT name
FROM (SELECT DISTINCT unnest({{ store }}.as_list(wanted_names)) AS name)
ANTI JOIN {{ store }}.users ON user_id = name;
