-- subset_listens: the staged rows of the chosen songs, then of users with enough of those songs.
CREATE OR REPLACE TEMP TABLE distinct_listens AS
SELECT DISTINCT user_id, song_id FROM {{ listens }};

CREATE OR REPLACE TEMP TABLE subset_listens AS
WITH chosen_songs AS (
    SELECT song_id
    FROM distinct_listens
    GROUP BY song_id
    HAVING count(*) >= {{ subset.min_listeners or 1 }}
    ORDER BY count(*) DESC, song_id
    LIMIT {{ subset.top_songs | literal }}
),

chosen_users AS (
    SELECT user_id
    FROM distinct_listens
    SEMI JOIN chosen_songs USING (song_id)
    GROUP BY user_id
    HAVING count(*) >= {{ subset.min_songs or 1 }}
)

FROM {{ listens }}
SEMI JOIN chosen_songs USING (song_id)
SEMI JOIN chosen_users USING (user_id);

DROP TABLE distinct_listens;
