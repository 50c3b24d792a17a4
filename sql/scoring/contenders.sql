-- One row per asker and song that could be among their first n.
candidates AS MATERIALIZED (
    SELECT user_key, song_key, at_least, at_most, listeners, popularity_rank, artist_group
    FROM sums
    JOIN allowed USING (song_key)
    ANTI JOIN hidden USING (user_key, song_key)
),

capped_candidates AS (
    SELECT user_key, unnest(max(at_least, least(coalesce(max_per_artist, n), n)::BIGINT)) AS at_least
    FROM candidates
    GROUP BY user_key, artist_group
),

-- A sum that n songs are sure to reach, less a margin for rounding. NULL if n are not above zero.
cuts AS MATERIALIZED (
    SELECT user_key, cut
    FROM askers
    LEFT JOIN (
        SELECT user_key, max(at_least, n::BIGINT)[n::BIGINT] * (1 - 1e-9) - 2e-12 AS cut
        FROM query_table(if(max_per_artist IS NULL, 'candidates', 'capped_candidates'))
        WHERE at_least > 0
        GROUP BY user_key
    ) USING (user_key)
),

listed_contenders AS NOT MATERIALIZED (
    SELECT user_key, song_key, listeners, popularity_rank, artist_group, at_least AS total
    FROM candidates
    JOIN cuts USING (user_key)
    WHERE cut IS NULL OR at_most >= cut
),

{% if state.has_deep_lists %}
-- When the cut is within the slack, a song on none of the lists could pass it too.
all_contenders AS (
    FROM listed_contenders
    UNION ALL
    SELECT user_key, song_key, listeners, popularity_rank, artist_group, 0
    FROM allowed
    CROSS JOIN (
        SELECT user_key FROM cuts JOIN slack USING (user_key) WHERE slack > coalesce(cut, 0)
    )
    ANTI JOIN candidates USING (user_key, song_key)
    ANTI JOIN hidden USING (user_key, song_key)
),

{% endif %}
contenders AS MATERIALIZED (
    FROM query_table(if({{ uses_deep_lists }}, 'all_contenders', 'listed_contenders'))
),

{% with rows = "contenders", counted_for = "heard" %}{% include "scoring/terms.sql" %}{% endwith %}


verified_contenders AS (
    SELECT user_key, song_key, listeners, popularity_rank, artist_group, exact.total
    FROM contenders
    JOIN (
        SELECT user_key, song_key, sum(similarity) AS total
        FROM contenders_counted_terms
        GROUP BY user_key, song_key
    ) AS exact USING (user_key, song_key)
),

scored AS (FROM query_table(if({{ is_bounded }}, 'verified_contenders', 'contenders'))),
