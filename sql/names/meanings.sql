{# Gives `meanings`, for the names in `given_seeds`. A heard song is itself. An artist, named as
   "artist:Name" or by one of their songs that has no listener, is ten songs that stand in for them.
   A name that leads to no heard song is an error if `required`. #}
{% from "method/choose.sql" import depending_on %}
{% from "names/complaints.sql" import ambiguous_songs, deserted_songs, raising, unknown_artists, unknown_songs with context %}
-- One row per name and song that it means, with the song's `part` of the seed's weight.
meanings AS MATERIALIZED (
{% call(by_id) depending_on(by_id) %}
{% if by_id %}
    SELECT DISTINCT name, song_id, song_key, NULL::VARCHAR AS through_artist, 1::DOUBLE AS part, NULL::BIGINT AS place
    FROM {{ store }}.song_counts JOIN ({{ store }}.catalogue JOIN (SELECT name FROM given_seeds) ON song_id = name) USING (song_key)
    WHERE listeners > 0
{% else %}
    WITH artist_seeds AS MATERIALIZED (
        SELECT DISTINCT name, name[{{ artist_prefix | length + 1 }}:] AS artist
        FROM (FROM given_seeds WHERE starts_with(name, '{{ artist_prefix }}')) AS prefixed
        ANTI JOIN (FROM {{ store }}.catalogue SEMI JOIN given_seeds ON song_id = name AND starts_with(name, '{{ artist_prefix }}')) ON song_id = name
    ),

    wanted_songs AS MATERIALIZED (
        SELECT DISTINCT name, NULL::VARCHAR AS artist, NULL::VARCHAR AS title FROM given_seeds ANTI JOIN artist_seeds USING (name)
    ),

    {% include "names/match_songs.sql" %},

    wanted_artists AS MATERIALIZED (
        FROM artist_seeds
        UNION ALL
        SELECT name, min(artist) FROM fitting_songs WHERE is_chosen AND listeners = 0 GROUP BY name
    ),

    {% include "names/match_artists.sql" %},

    found_artists AS MATERIALIZED (FROM wanted_artists JOIN fitting_artists USING (artist) WHERE is_chosen),

    stand_ins AS (
        SELECT
            artist_key, song_id, song_key, arg_min(artist, popularity_rank) OVER of_artist AS through_artist,
            listeners / sum(listeners) OVER of_artist AS part, row_number() OVER (of_artist ORDER BY popularity_rank) AS place
        FROM (
            FROM {{ store }}.song_counts
            JOIN (FROM {{ store }}.catalogue SEMI JOIN found_artists USING (artist_key)) USING (song_key)
            WHERE listeners > 0
            QUALIFY row_number() OVER (PARTITION BY artist_key ORDER BY popularity_rank) <= 10
        )
        WINDOW of_artist AS (PARTITION BY artist_key)
    )

    SELECT name, song_id, song_key, (listeners > 0)::DOUBLE AS part
    FROM fitting_songs
    WHERE is_chosen AND (listeners > 0 OR name IN (SELECT name FROM found_artists))
    UNION ALL BY NAME
    SELECT name, song_id, song_key, through_artist, part, place FROM stand_ins JOIN found_artists USING (artist_key)
    {{ raising(ambiguous_songs(false)) }}
    {{ raising(unknown_songs(), required) }}
    {{ raising(unknown_artists("artist_seeds"), required) }}
    {{ raising(deserted_songs(), required) }}
{% endif %}
{% endcall %}
)
