{% from "bulk/asking.sql" import filter_values with context %}
{% from "method/next/5_fill.sql" import filled %}
DELETE FROM test_lists WHERE total = 0;

INSERT INTO test_lists
WITH allowed AS (FROM {{ store }}.allowed_songs({{ filter_values() }})),
followed AS (FROM test_lists SEMI JOIN spare_lists USING (asker) JOIN allowed USING (song_key)),
spare AS (FROM spare_lists JOIN allowed USING (song_key))

SELECT asker, rank, song_key, total
FROM (
    {{ filled("followed", "spare", n, filters.get("max_per_artist") | literal) | indent }}
)
WHERE source <> 'sequence';
