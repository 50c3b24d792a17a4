{% from "store/described.sql" import BEST_TRACK, DETAILS, FIELDS, merge_details with context %}
{% set fields = FIELDS | join(", ") %}
-- Stores what the staged tracks say besides names.
{% for field in FIELDS if field.startswith("own_") and field not in stored_fields %}
ALTER TABLE {{ store }}.details ADD COLUMN {{ field }} VARCHAR;
{% endfor %}

{% include "load/deleted_songs.sql" %}

CREATE OR REPLACE TEMP VIEW staged_details AS
FROM staged_tracks WHERE {{ FIELDS | join(" IS NOT NULL OR ") }} IS NOT NULL;

CREATE OR REPLACE TEMP VIEW all_mismatches AS FROM {{ store }}.mismatches UNION ALL FROM staged_mismatches;

-- All the listens of a song, whenever they come, give it one row of precedence 0.
{% set heard_fields = (["track_id"] + DETAILS) | join(", ") %}
CREATE OR REPLACE TEMP TABLE heard_details AS
WITH staged AS (
    SELECT song_id, {{ heard_fields }}
    FROM staged_details
    WHERE from_listens AND song_id IN (SELECT song_id FROM gathered_songs)
),

kept AS (
    SELECT song_id, {{ heard_fields }}
    FROM {{ store }}.details
    SEMI JOIN staged USING (song_id)
    WHERE precedence = 0
)

SELECT song_id, max(COLUMNS(* EXCLUDE (song_id))) FROM (FROM staged UNION ALL FROM kept) GROUP BY song_id
EXCEPT
FROM kept;

DELETE FROM {{ store }}.details WHERE precedence = 0 AND song_id IN (SELECT song_id FROM heard_details);

-- What a service sends again is kept once.
CREATE OR REPLACE TEMP TABLE unchanged_songs AS
WITH latest AS (
    FROM {{ store }}.details
    SEMI JOIN staged_details USING (song_id)
    WHERE precedence > 0
    QUALIFY rank() OVER (PARTITION BY song_id ORDER BY precedence DESC, place) = 1
)

SELECT song_id
FROM staged_details AS staged
JOIN latest USING (song_id)
WHERE NOT from_listens
GROUP BY song_id
HAVING bool_and(
    staged.track_id IS NOT DISTINCT FROM latest.track_id
{% for field in FIELDS %}
    AND staged.{{ field }} IS NOT DISTINCT FROM latest.{{ field }}
{% endfor %}
);

-- A later metadata file outranks an earlier one, and all outrank the listens.
CREATE OR REPLACE TEMP VIEW new_details AS
SELECT *, (SELECT coalesce(max(precedence), 0) FROM {{ store }}.details) + 1 + source_number AS precedence
FROM staged_details
ANTI JOIN unchanged_songs USING (song_id)
WHERE NOT from_listens
UNION ALL BY NAME
SELECT *, 0 AS precedence FROM heard_details;

-- Most songs have one row, which is current as it comes. These are the others.
CREATE OR REPLACE TEMP TABLE songs_to_merge AS
SELECT song_id FROM new_details GROUP BY song_id HAVING count(*) > 1
UNION
SELECT song_id FROM new_details SEMI JOIN all_mismatches USING (song_id)
UNION
SELECT song_id
FROM {{ store }}.details
WHERE song_id IN (SELECT song_id FROM new_details UNION ALL SELECT song_id FROM staged_mismatches);

CREATE OR REPLACE TEMP TABLE details_count AS SELECT count(*) FROM new_details;

INSERT INTO {{ store }}.details (song_id, track_id, precedence, {{ fields }}, is_current, place)
SELECT song_id, track_id, precedence, {{ fields }}, true, 1
FROM new_details
ANTI JOIN songs_to_merge USING (song_id)
UNION ALL
SELECT
    song_id, track_id, precedence, {{ fields }}, false,
    row_number() OVER (PARTITION BY song_id, precedence ORDER BY {{ BEST_TRACK }}, {{ fields }})
FROM new_details
SEMI JOIN songs_to_merge USING (song_id);

{{ merge_details("songs_to_merge", "all_mismatches") }}

-- One row: how many rows were new.
FROM details_count;
