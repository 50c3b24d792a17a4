{% import "api/arguments.sql" as option %}
{% set options = groups.filters + groups.scoring %}
{% set index = state.index %}
{% set is_listed = index and not state.listens_since(index) and not state.default_model and index.model.values() == jaccard %}
-- The n songs most similar to one song: one row per song, most similar first. Only songs that share
-- a listener with it, or a boosted artist, qualify. To the filters, it is the one heard song.
-- `by_id` and `by_artist` are as in recommend_from.
CREATE OR REPLACE MACRO similar_songs(song, {{ option.parameters(["n"] + options) }}, by_id := NULL, by_artist := NULL) AS TABLE
WITH plain_answer AS (FROM {{ store }}.plain_similar(song, n, by_id)),
answer AS (FROM {{ store }}.similar_to_song(song, n, {{ options | join(", ") }}, by_id, by_artist))

FROM query_table(CASE
    WHEN {{ option.only_length(options, index.k if is_listed else 0) | indent(8) }}
        AND by_artist IS NULL THEN 'plain_answer'
    ELSE 'answer'
END) AS songs
ORDER BY songs.rank;
