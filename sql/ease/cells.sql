-- One row per listen of the songs in ease_songs: its place and value in the matrix of users by songs.
SELECT
    user_place,
    song_place,
    (1 + {{ model.confidence | literal }} * ln(play_count)) * user_scale * scale AS value
FROM (
    SELECT
        user_key,
        pow(
            len(song_keys) / {{ state.sizes.listens / state.sizes.users }},
            -{{ model.alpha | literal }} / 2
        ) AS user_scale,
        unnest(song_keys) AS song_key,
        unnest(play_counts) AS play_count
    FROM {{ store }}.histories
{% if first is defined and first %}
    -- Only the listeners of the songs from place `first` on.
    SEMI JOIN (
        FROM {{ store }}.listens JOIN ease_songs USING (song_key) WHERE song_place >= {{ first }}
    ) USING (user_key)
{% endif %}
)
JOIN (FROM ease_songs JOIN ease_scales USING (song_key)) USING (song_key)
JOIN (
    SELECT user_key, (row_number() OVER (ORDER BY user_id) - 1)::INTEGER AS user_place
    FROM {{ store }}.users
) USING (user_key)
