-- One row: the key of the artist of this name. Any other name is an error.
CREATE OR REPLACE MACRO {{ store }}.find_artist(wanted_name) AS TABLE
WITH given AS MATERIALIZED (SELECT wanted_name::VARCHAR AS songrec_argument),

named AS MATERIALIZED (
    SELECT songrec_argument AS name, {{ store }}.fold(songrec_argument) AS folded FROM given
),

as_written AS MATERIALIZED (
    SELECT artist_key FROM {{ store }}.catalogue JOIN named ON artist_key = folded
    LIMIT 1
),

other_spelling AS (SELECT name AS artist FROM named WHERE NOT EXISTS (FROM as_written)),
all_heard AS NOT MATERIALIZED (FROM {{ store }}.catalogue),

found AS MATERIALIZED (
    FROM as_written
    UNION ALL
    SELECT artist_key FROM {{ store }}.closest_artists('other_spelling', 'all_heard')
),

unknown AS MATERIALIZED (FROM named WHERE NOT EXISTS (FROM found)),

suggestions AS (
    SELECT
        count(*) AS artists,
        min_by(chr(10) || '  ' || spelling, (-nearness, artist_key), 3) FILTER (nearness >= 0.7) AS nearest
    FROM (
        SELECT artist_key, min(artist) AS spelling, greatest(
            jaro_similarity(folded, artist_key),
            0.8 * contains(' ' || artist_key || ' ', ' ' || folded || ' ')::INTEGER
        ) AS nearness
        FROM {{ store }}.catalogue, unknown
        WHERE artist_key IS NOT NULL
        GROUP BY artist_key, folded
    )
)

FROM found
UNION ALL
SELECT NULL FROM unknown, suggestions
WHERE error(CASE
    WHEN artists = 0 THEN 'Unknown artist: no song in the data has an artist. Give --metadata, or '
        || 'if the items are artists themselves, use similar.'
    ELSE format('Unknown artist: no song by "{}" has a listener. Try search', coalesce(name, 'NULL'))
        || coalesce(', or one of these:' || array_to_string(nearest, ''), '.')
END) IS NULL;
