{% import "api/options.sql" as option with context %}
{% set seeds, seed_counts, is_plain = "song", "NULL", option.is_jaccard %}
-- The n songs most similar to one song: one row per song, most similar first. Only songs that share
-- a listener with it, or a boosted artist, qualify.
-- To the filters, the song itself is the one heard song.
CREATE OR REPLACE MACRO similar_songs(
    song, n := 10,
    {{ option.filter_parameters }},
    {{ option.model_parameters }}
) AS TABLE
WITH
{% for relation in ("seed_plays", "heard", "allowed", "hidden", "listed_pairs", "artist_terms") %}
{% include "scoring/" ~ relation ~ ".sql" %}


{% endfor %}
live_heard AS (
    FROM query_table(CASE WHEN {{ option.is_ease }} THEN 'unlearned_heard' ELSE 'heard' END)
),

{% with one_song = true %}{% include "scoring/counted_pairs.sql" %}{% endwith %}


counted_neighbours AS (SELECT song_key, shared_listeners, similarity FROM counted_pairs),

listed_neighbours AS (SELECT song_key, shared_listeners, similarity FROM listed_terms),

learned_neighbours AS (FROM listed_neighbours UNION ALL FROM counted_neighbours),

measured_neighbours AS NOT MATERIALIZED (
    FROM query_table(CASE
        WHEN {{ option.is_ease }} THEN 'learned_neighbours'
        WHEN indexed THEN 'listed_neighbours'
{% if state.index and not state.listens_since(state.index) %}
        -- A current index holds the exact answer, as long as nothing digs below it.
        WHEN {{ option.is_model(state.index.model) }} AND n <= {{ state.index.k }}
            AND {{ option.allows_all_songs }}
            AND NOT (new_artists OR hide_duplicates OR {{ option.is_boosted }})
            THEN 'listed_neighbours'
{% endif %}
        ELSE 'counted_neighbours'
    END)
),

boosted_neighbours AS (
    SELECT
        song_key,
        coalesce(shared_listeners, {{ option.unlisted_pair_shares }}) AS shared_listeners,
        coalesce(similarity, 0) + coalesce(boost, 0) AS similarity
    FROM measured_neighbours
    FULL JOIN boosts USING (song_key)
),

candidates AS MATERIALIZED (
    SELECT
        user_key, song_key, listeners, popularity_rank, artist_group, shared_listeners,
        similarity AS total
    FROM query_table(CASE
        WHEN {{ option.is_boosted }} THEN 'boosted_neighbours'
        ELSE 'measured_neighbours'
    END)
    JOIN allowed USING (song_key)
    CROSS JOIN askers
    ANTI JOIN hidden USING (user_key, song_key)
),

{% with at_least = "total" %}{% include "scoring/cuts.sql" %}{% endwith %}


{% set rankable = "FROM candidates JOIN cuts USING (user_key) WHERE cut IS NULL OR total >= cut" %}
{% include "scoring/ranked.sql" %}


answer AS (
    SELECT
        rank, song_id, title, artist, shared_listeners, ranked.total AS similarity,
        {{ option.model_name }} AS model
    FROM {{ store }}.catalogue
    JOIN ranked USING (song_key)
)

SELECT COLUMNS(lambda name: name <> 'model' OR {{ option.names_model }})
FROM query_table(CASE
{% include "api/check_filters.sql" %}

{% include "api/check_model.sql" %}

    WHEN weighting IS NOT NULL
        THEN error('Bad option: weighting is about a history, so it does not apply to one song.')
    ELSE 'answer'
END) AS answer
ORDER BY answer.rank;
