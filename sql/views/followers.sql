CREATE OR REPLACE VIEW followers AS
SELECT song.song_id, rank, other.song_id AS other_song_id, strength
FROM {{ store }}.followers AS listed
JOIN {{ store }}.catalogue AS song ON song.song_key = listed.song_key
JOIN {{ store }}.catalogue AS other ON other.song_key = listed.other_key;
COMMENT ON VIEW followers IS 'The songs that most often follow each song, as of the last songrec index.{{ mark }}';
