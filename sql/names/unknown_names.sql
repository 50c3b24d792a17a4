-- The names in a list that match no user, artist or song, so that the caller can say so.
CREATE OR REPLACE MACRO {{ store }}.unknown_names(kind, wanted_names) AS TABLE
WITH given_names AS (
    SELECT DISTINCT unnest(wanted_names::VARCHAR[]) AS name, NULL::VARCHAR AS artist, NULL::VARCHAR AS title
),

users AS (FROM given_names ANTI JOIN {{ store }}.users ON user_id = name),
artists AS (FROM given_names ANTI JOIN {{ store }}.catalogue ON artist_key = {{ store }}.fold(name)),
songs AS (FROM given_names ANTI JOIN {{ store }}.closest_songs('given_names') USING (name)),

-- A filter can also name what nobody has heard.
new_songs AS (FROM given_names ANTI JOIN {{ store }}.new_songs_named('given_names') USING (name)),

new_artists AS (
    FROM given_names
    ANTI JOIN (SELECT DISTINCT artist AS spelling FROM {{ store }}.tracks) ON {{ store }}.fold(spelling) = {{ store }}.fold(name)
)

SELECT name FROM query_table(kind) ORDER BY name;
