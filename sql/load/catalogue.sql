{% from "store/described.sql" import names_of with context %}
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
CREATE OR REPLACE TEMP TABLE named_songs AS
WITH songs_to_name AS (
    SELECT song_id, song_key FROM incoming_songs WHERE is_new
    UNION ALL
    SELECT song_id, song_key
    FROM {{ store }}.catalogue
    WHERE song_id IN (
        SELECT song_id FROM staged_tracks UNION ALL SELECT song_id FROM staged_mismatches
    )
),

merged_tracks AS (
    {{ names_of("songs_to_name") | indent }}
)

SELECT
    song_id, song_key, title, artist, release, year,
    {{ store }}.fold(coalesce(title, song_id)) AS title_key,
    {{ store }}.fold(artist) AS artist_key
FROM songs_to_name
LEFT JOIN merged_tracks USING (song_id);

-- Only the songs whose names change are written again.
CREATE OR REPLACE TEMP TABLE named_songs AS FROM named_songs
{% if not is_first %}EXCEPT FROM {{ store }}.catalogue{% endif %};

DELETE FROM {{ store }}.catalogue WHERE song_key IN (SELECT song_key FROM named_songs);
INSERT INTO {{ store }}.catalogue FROM named_songs ORDER BY song_key;

-- The songs that had another name before, and the songs that the new metadata names.
SELECT
    (SELECT count(*) FROM named_songs WHERE song_key < {{ next_song_key }}),
    (SELECT count(*) FROM {{ store }}.catalogue SEMI JOIN staged_tracks USING (song_id)),
    (SELECT count(*) FROM staged_tracks),
    (SELECT count(*) FROM staged_mismatches);
