{# One unknown song alone is an error that comes with suggestions. Among others, it is skipped. #}
{% set required = equal(length_of(wanted), 1) %}
-- One row per seed, in the order played, and song that it means.
WITH given_seeds AS MATERIALIZED (
    SELECT generate_subscripts(seed_names, 1) AS step, unnest(seed_names) AS name
    FROM (SELECT {{ as_list(wanted) }} AS seed_names)
),

{% include "names/meanings.sql" +%}

SELECT song_id, song_key, through_artist, step, part FROM meanings JOIN given_seeds USING (name)
UNION ALL BY NAME
SELECT NULL AS step FROM meanings
HAVING CASE WHEN count(*) = 0 THEN error('Unknown song: none of these songs is in the data. Try search.') END
