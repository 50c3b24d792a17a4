-- One row per asker and song that could be among their first n.
candidates AS MATERIALIZED (
    SELECT user_key, song_key, at_least, at_most, listeners, popularity_rank, artist_group
    FROM sums
    JOIN allowed USING (song_key)
    ANTI JOIN hidden USING (user_key, song_key)
),

{% with at_least = "at_least" %}{% include "scoring/cuts.sql" %}{% endwith %}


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
    FROM query_table(CASE
        WHEN {{ uses_deep_lists }} THEN 'all_contenders'
        ELSE 'listed_contenders'
    END)
),

{% with rows = "contenders", counted_for = "heard" %}{% include "scoring/terms.sql" %}{% endwith %}


verified_contenders AS (
    SELECT user_key, song_key, listeners, popularity_rank, artist_group, exact.total
    FROM contenders
    JOIN (
        SELECT user_key, song_key, {{ store }}.added(similarity, true) AS total
        FROM contenders_counted_terms
        GROUP BY user_key, song_key
    ) AS exact USING (user_key, song_key)
),

scored AS (
    FROM query_table(CASE WHEN {{ is_bounded }} THEN 'verified_contenders' ELSE 'contenders' END)
),
