-- One row per user, with their songs; or for the Gram matrix of users, the other way round.
CREATE OR REPLACE TEMP TABLE ease_lists AS
SELECT list({place: {{ "user_place" if of_users else "song_place" }}, value: value}) AS cells
FROM (
{% include "ease/cells.sql" %}

)
GROUP BY {{ "song_place" if of_users else "user_place" }};
