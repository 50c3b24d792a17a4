{% from "store/catalogue.sql" import HEARD_IDS with context %}
{% from "store/digest.sql" import digest with context %}
-- Drops what is staged of forgotten songs, unless they are readmitted or have a listener again.
CREATE OR REPLACE TEMP TABLE still_forgotten AS
SELECT song_id FROM (SELECT song_id FROM staged_tracks WHERE NOT from_listens UNION ALL SELECT song_id FROM staged_mismatches)
WHERE {{ digest("song", "song_id") }} IN (SELECT digest FROM {{ store }}.forgotten)
EXCEPT SELECT unnest({{ readmitted | literal }}::VARCHAR[])
EXCEPT SELECT song_id FROM gathered_songs
EXCEPT {{ HEARD_IDS }};

DELETE FROM staged_tracks WHERE song_id IN (FROM still_forgotten);
DELETE FROM staged_mismatches WHERE song_id IN (FROM still_forgotten);

-- One row: how many songs that was.
SELECT count(*) FROM still_forgotten;
