{% set lists_new_songs = false %}
{% from "method/filters.sql" import candidates with context %}
{% from "method/next/6_fill.sql" import filled with context %}
DELETE FROM test_lists WHERE total = 0;

INSERT INTO test_lists
WITH allowed AS ({{ candidates() | indent }}),
followed AS (FROM test_lists SEMI JOIN spare_lists USING (asker) JOIN allowed USING (song_key)),
spare AS (FROM spare_lists JOIN allowed USING (song_key))

SELECT asker, rank, song_key, total
FROM (
    {{ filled("followed", "spare") | indent }}
)
WHERE source <> 'sequence';
