-- One row per asker and song that their own history rules out.
heard_songs AS NOT MATERIALIZED (SELECT user_key, song_key FROM heard WHERE NOT include_heard),

heard_and_related_songs AS (
    FROM heard_songs
    UNION
    SELECT heard.user_key, related.song_key
    FROM heard
    JOIN {{ store }}.catalogue AS known USING (song_key)
    JOIN {{ store }}.catalogue AS related ON related.artist_key = known.artist_key
    WHERE new_artists
    UNION (
        SELECT heard.user_key, related.song_key
        FROM heard
        JOIN {{ store }}.catalogue AS known USING (song_key)
        JOIN {{ store }}.catalogue AS related
            ON related.artist_key = known.artist_key AND related.title_key = known.title_key
        WHERE hide_duplicates
        EXCEPT
        SELECT user_key, song_key FROM heard
    )
),

hidden AS (
    FROM query_table(CASE
        WHEN new_artists OR hide_duplicates THEN 'heard_and_related_songs'
        ELSE 'heard_songs'
    END)
),
