-- Drops the askers past the first ones, whose sums have at most `most_terms` terms in all.
DELETE FROM test_askers
WHERE asker >= {{ fewest }} AND asker IN (
    -- One row per song: at most this many songs share a listener with it.
    WITH song_partners AS (
        SELECT song_key, least(sum(songs_heard), {{ state.sizes.songs }}) AS partners
        FROM (
            SELECT unnest(song_keys) AS song_key, len(song_keys) AS songs_heard
            FROM {{ store }}.histories
        )
        GROUP BY song_key
    )
    SELECT asker
    FROM known_plays
    JOIN song_partners USING (song_key)
    GROUP BY asker
    QUALIFY sum(sum(partners)) OVER (ORDER BY asker) > {{ most_terms }}
);

DELETE FROM known_plays WHERE asker NOT IN (SELECT asker FROM test_askers);
