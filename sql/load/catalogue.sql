{% from "store/catalogue.sql" import HEARD_IDS, named with context %}
-- Stores the staged metadata, and names the songs that are new or that it speaks of.

-- A title from a row that was left out goes with it, and what a service sends again is kept once.
DELETE FROM staged_tracks WHERE from_listens AND song_id NOT IN (SELECT song_id FROM incoming_songs);
{% if not is_first %}
DELETE FROM staged_tracks AS staged
WHERE EXISTS (
    FROM (
        FROM {{ store }}.tracks SEMI JOIN staged_tracks USING (song_id)
        QUALIFY precedence IN (0, max(precedence) OVER (PARTITION BY song_id))
    ) AS kept
    WHERE kept.song_id = staged.song_id AND (kept.precedence = 0) = staged.from_listens
        AND (kept.track_id, kept.title, kept.artist, kept.release, kept.year)
            IS NOT DISTINCT FROM (staged.track_id, staged.title, staged.artist, staged.release, staged.year)
) AND (from_listens OR song_id IN (SELECT song_id FROM staged_tracks GROUP BY song_id HAVING count(*) = 1));
{% endif %}

-- A later metadata file outranks an earlier one, and all outrank titles in a listens file.
INSERT INTO {{ store }}.tracks
SELECT
    song_id, track_id, title, artist, release, year,
    if(
        from_listens,
        0,
        (SELECT coalesce(max(precedence), 0) FROM {{ store }}.tracks) + 1 + source_number
    )
FROM staged_tracks;

INSERT INTO {{ store }}.mismatches SELECT song_id, track_id FROM staged_mismatches;

-- One row per song to name.
CREATE OR REPLACE TEMP TABLE touched_songs AS
SELECT song_id, coalesce(incoming.song_key, known.song_key) AS song_key, incoming.song_key IS NOT NULL OR listeners > 0 IS TRUE AS is_heard
FROM (
    SELECT song_id FROM incoming_songs WHERE is_new
    UNION SELECT song_id FROM staged_tracks
    UNION SELECT song_id FROM staged_mismatches
)
LEFT JOIN incoming_songs AS incoming USING (song_id)
LEFT JOIN (FROM {{ store }}.catalogue JOIN {{ store }}.song_counts USING (song_key)) AS known USING (song_id);

CREATE OR REPLACE TEMP TABLE named_songs AS
{{ named("touched_songs", [key_limit, next_song_key] | max) }};

{% if not is_first %}
-- Only the songs whose names change are written again.
DELETE FROM touched_songs WHERE song_key IN (SELECT song_key FROM (FROM named_songs INTERSECT FROM {{ store }}.catalogue));
DELETE FROM named_songs WHERE song_id NOT IN (SELECT song_id FROM touched_songs);
DELETE FROM {{ store }}.catalogue WHERE song_key IN (SELECT song_key FROM touched_songs);
{% endif %}
INSERT INTO {{ store }}.catalogue FROM named_songs ORDER BY song_key;

-- The songs that had another name before, and the heard songs that the new metadata names.
SELECT
    (SELECT count(*) FROM touched_songs WHERE song_key < {{ next_song_key }}),
    (SELECT count(*) FROM (SELECT song_id FROM incoming_songs UNION {{ HEARD_IDS }}) SEMI JOIN staged_tracks USING (song_id)),
    (SELECT count(*) FROM staged_tracks),
    (SELECT count(*) FROM staged_mismatches);
