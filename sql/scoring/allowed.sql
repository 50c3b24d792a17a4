-- One row per song that the filters allow for anyone. Songs of unknown artist are each their own
-- artist. The first d places always hold d songs that may share a list, if that many exist.
all_songs AS NOT MATERIALIZED (
    SELECT song_key, listeners, popularity_rank, NULL AS artist_group, popularity_rank AS place
    FROM {{ store }}.song_counts
),

{% for list in ("only_songs", "exclude_songs") %}
{{ list }}_found AS (SELECT song_key FROM {{ store }}.find_songs({{ list }}, true)),
{% endfor %}
no_songs AS NOT MATERIALIZED (SELECT NULL::INTEGER AS song_key WHERE false),

filtered_songs AS (
    SELECT
        song_key,
        listeners,
        popularity_rank,
        coalesce(artist_key, ' ' || song_key) AS artist_group
    FROM {{ store }}.song_counts
    JOIN {{ store }}.catalogue USING (song_key)
    WHERE (min_listeners IS NULL OR listeners >= min_listeners)
        AND (min_year IS NULL OR year >= min_year)
        AND (max_year IS NULL OR year <= max_year)
        AND (artists IS NULL OR artist_key IN (
            SELECT {{ store }}.fold(unnest({{ store }}.as_list(artists)))
        ))
        AND (exclude_artists IS NULL OR NOT coalesce(artist_key IN (
            SELECT {{ store }}.fold(unnest({{ store }}.as_list(exclude_artists)))
        ), false))
        AND (only_songs IS NULL OR song_key IN (
            FROM query_table(CASE
                WHEN only_songs IS NULL THEN 'no_songs'
                ELSE 'only_songs_found'
            END)
        ))
        AND (exclude_songs IS NULL OR song_key NOT IN (
            FROM query_table(CASE
                WHEN exclude_songs IS NULL THEN 'no_songs'
                ELSE 'exclude_songs_found'
            END)
        ))
),

placed_songs AS MATERIALIZED (
    SELECT * EXCLUDE (within_cap), sum(within_cap::INTEGER) OVER (ORDER BY popularity_rank) AS place
    FROM (
        SELECT
            *,
            max_per_artist IS NULL OR max_per_artist
                >= row_number() OVER (PARTITION BY artist_group ORDER BY popularity_rank)
                AS within_cap
        FROM filtered_songs
    )
),

allowed AS NOT MATERIALIZED (
    FROM query_table(CASE
        WHEN {{ option.allows_all_songs }} THEN 'all_songs'
        ELSE 'placed_songs'
    END)
),
