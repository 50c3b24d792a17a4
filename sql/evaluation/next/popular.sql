{% set lists_new_songs = false %}
{% from "method/5_rank.sql" import best with context %}
{% from "method/filters.sql" import candidates with context %}
-- Gives every case the most listened songs that the filters allow.
CREATE OR REPLACE TEMP TABLE test_lists AS
WITH candidates AS ({{ candidates() | indent }}),
hidden AS (SELECT 0 AS song_key, 0::DOUBLE AS total WHERE false),
no_sums AS (FROM hidden)

SELECT cases.asker, rank, song_key, total FROM test_askers AS cases, ({{ best("no_sums", true) | indent }});
