{% from "method/new_songs.sql" import only_for with context %}
{% from "scoring/parameters.sql" import FILTERS, any_given %}
{% set is_filtered = any_given(groups.song_filters) %}
{% set ALLOWED = "query_table(CASE WHEN %s THEN 'filtered_once' ELSE 'allowed' END)" % is_filtered %}
-- One row per asker and song that passes the filters and could be among their first n, given the
-- bounds in `sums`. With `fills`, the most-listened other songs join a list that would be short.
-- `askers` has asker and slack: the most that a song with no row in `sums` can have.
CREATE OR REPLACE MACRO {{ store }}.contenders(askers, heard, sums, n, fills, is_plain, {{ FILTERS }}) AS TABLE
WITH allowed AS NOT MATERIALIZED (FROM {{ store }}.allowed_songs({{ FILTERS }})),
filtered_once AS MATERIALIZED (FROM allowed),
hidden AS (FROM {{ store }}.hidden_songs(heard, {{ FILTERS }})),

candidates AS MATERIALIZED (
    SELECT song_sums.*, listeners, popularity_rank, artist_group
    FROM query_table(sums) AS song_sums
    JOIN {{ ALLOWED }} USING (song_key)
    ANTI JOIN hidden USING (asker, song_key)
),

capped_candidates AS (
    SELECT asker, unnest(max(at_least, least(max_per_artist, n))) AS at_least
    FROM candidates
    GROUP BY asker, artist_group
),

-- One row per asker: a sum that n candidates are sure to reach, less a margin for rounding.
-- NULL if fewer than n are above zero.
cuts AS MATERIALIZED (
    SELECT asker, cut, slack
    FROM query_table(askers)
    LEFT JOIN (
        SELECT asker, max(at_least, n)[n] * (1 - 1e-9) - CASE WHEN is_plain THEN 2e-12 ELSE 0 END AS cut
        FROM query_table(CASE WHEN max_per_artist IS NULL THEN 'candidates' ELSE 'capped_candidates' END)
        WHERE at_least > 0
        GROUP BY asker
    ) USING (asker)
),

open_lists AS MATERIALIZED (FROM cuts WHERE fills AND (cut IS NULL OR slack > cut)),

seen AS MATERIALIZED (
    FROM (FROM hidden UNION ALL SELECT asker, song_key FROM candidates)
    SEMI JOIN open_lists USING (asker)
),

-- When the cut is within the slack, any song with no sum could pass it.
depths AS (
    SELECT asker, slack, CASE WHEN slack > 0 THEN 2147483647 ELSE n + count(song_key) END AS depth
    FROM open_lists
    LEFT JOIN seen USING (asker)
    GROUP BY asker, slack
),

-- The first d places always hold d songs that may share a list, if that many exist.
all_placed AS (SELECT *, popularity_rank AS place FROM allowed),

allowed_placed AS (
    SELECT *, sum(within_cap::INTEGER) OVER (ORDER BY popularity_rank) AS place
    FROM (
        SELECT *, max_per_artist IS NULL
            OR max_per_artist >= row_number() OVER (PARTITION BY artist_group ORDER BY popularity_rank) AS within_cap
        FROM {{ only_for("open_lists", ALLOWED) }}
    )
)

-- Not a join, for which the planner might hash the candidates, all under one key.
FROM candidates
WHERE (at_most < (SELECT cut FROM cuts WHERE cuts.asker = candidates.asker)) IS NOT TRUE
UNION ALL BY NAME
SELECT asker, song_key, listeners, popularity_rank, artist_group, 0 AS at_least, slack AS at_most
FROM query_table(CASE WHEN {{ is_filtered }} OR max_per_artist IS NOT NULL THEN 'allowed_placed' ELSE 'all_placed' END)
JOIN depths ON place <= depth
ANTI JOIN seen USING (asker, song_key);
