-- One row per heard song and candidate whose weight is kept, in order of song and rank.
CREATE OR REPLACE TEMP TABLE ease_weights AS FROM {{ store }}.weights LIMIT 0;
