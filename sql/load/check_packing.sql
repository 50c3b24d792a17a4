{% from "load/entries.sql" import song_hash %}
-- One row: whether every song has a hash of its own, and every count fits in its bits.
SELECT
    count(DISTINCT {{ song_hash(packing) }}) = count(DISTINCT song_id)
    AND coalesce(max(most_plays), 0) < {{ 2 ** packing.count_bits }}
FROM gathered_songs
