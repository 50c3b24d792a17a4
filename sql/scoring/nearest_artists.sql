{% import "method/artists.sql" as artists with context %}
{% from "method/3_similarity.sql" import formula, overlap %}
{% from "scoring/parameters.sql" import BY_NAME, is_model %}
{% set model = groups.counted | join(", ") %}
{% macro exactly(name, condition) -%}
{{ name }}_songs AS MATERIALIZED (
    SELECT song_key, artist_key, artist, place
    FROM {{ store }}.catalogue JOIN (FROM placed WHERE {{ condition }}) USING (artist_key)
),

{{ name }}_artists AS MATERIALIZED (
    FROM {{ store }}.artist_similarities('{{ name }}_songs', 'fans', {{ model }})
)
{%- endmacro %}
-- One row per artist among the n most similar to the one in `wanted`. Counting an artist's distinct
-- listeners is costly, so it is done only for those whom their songs' counts leave in the running.
CREATE OR REPLACE MACRO {{ store }}.nearest_artists(wanted, n, {{ model }}) AS TABLE
WITH fans AS MATERIALIZED (
    {{ artists.fans("query_table(wanted) AS wanted_artist", BY_NAME) | indent }}
),

shared_songs AS (
    -- The remainder changes no key. It shows the planner that the keys fit in an array.
    SELECT
        song_key::UINTEGER % {{ state.sizes.key_limit }} AS counted_key,
        count(*) AS shared_listeners, {{ overlap(BY_NAME) }} AS overlap
    FROM (
        SELECT unnest(song_keys) AS song_key, listener_weight
        FROM {{ store }}.histories JOIN fans USING (user_key)
    )
    GROUP BY counted_key
),

-- An artist shares at most what their songs do together, and has at least the listeners of each.
bounds AS (
    SELECT
        artist_key, heard_listeners,
        least(sum(overlap), heard_listeners) AS most_shared,
        max(listeners - shared_listeners) AS least_unshared,
        max(listeners) AS least_listeners
    FROM {{ store }}.catalogue
    JOIN ({{ store }}.song_counts JOIN shared_songs ON song_key = counted_key::INTEGER) USING (song_key)
    CROSS JOIN (SELECT count(*) AS heard_listeners FROM fans)
    WHERE artist_key <> (SELECT artist_key FROM query_table(wanted))
    GROUP BY artist_key, heard_listeners
),

placed AS MATERIALIZED (
    SELECT artist_key, at_most, row_number() OVER (ORDER BY at_most DESC)::INTEGER AS place
    FROM (
        SELECT artist_key, {{ formula(BY_NAME, "most_shared", "heard_listeners", "assumed_listeners") | indent(8) }} AS at_most
        FROM (
            -- Under most measures, one more shared listener makes an artist more similar.
            SELECT *, CASE
                WHEN measure = 'rp3beta' OR measure = 'asymmetric' AND alpha > 1 THEN least_listeners
                ELSE most_shared + least_unshared
            END AS assumed_listeners
            FROM bounds
        )
    )
),

{{ exactly("likely", "place <= 2 * n") }},

-- The similarity to beat, less a margin for what ties with it when rounded.
bar AS (SELECT 0.999 * min(total) AS to_beat FROM (FROM likely_artists ORDER BY total DESC LIMIT n)),

{{ exactly("doubtful", "place > 2 * n AND at_most >= (FROM bar)") }}

{{ artists.best(
    "(FROM likely_artists UNION ALL FROM doubtful_artists)",
    "(FROM likely_songs UNION ALL FROM doubtful_songs) AS song", "n", is_model(jaccard, groups.counted)
) }};
