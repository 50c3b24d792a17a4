{% set is_boosted = false %}
-- One row per song that is stored as similar to the seed: how many listeners they share.
WITH heard AS (FROM {{ store }}.song_counts JOIN ({{ seeds }}) USING (song_key)),

{% include "method/terms.sql" +%}

SELECT song_key, shared_listeners FROM terms
