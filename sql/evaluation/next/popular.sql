{% from "bulk/asking.sql" import filter_values with context %}
-- Gives every case the most listened songs that the filters allow.
CREATE OR REPLACE TEMP TABLE test_lists AS
WITH songs AS (SELECT 0 AS asker, *, 0::DOUBLE AS total FROM {{ store }}.allowed_songs({{ filter_values() }}))

SELECT cases.asker, rank, song_key, total
FROM test_askers AS cases, {{ store }}.best_songs('songs', {{ n }}, {{ filters.max_per_artist | literal }}, true);
