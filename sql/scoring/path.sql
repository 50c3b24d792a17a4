{% from "scoring/parameters.sql" import IS_PLAIN, MODEL, is_model %}
{% set is_current = state.index and not state.listens_since(state.index) %}
-- How a question is scored: the one place where that is chosen. `question` is 'one' asker, 'many',
-- or 'similar'. For that, `depth` is how many of the song's nearest it can need, if that is known.
CREATE OR REPLACE MACRO {{ store }}.path(question, depth, {{ MODEL }}) AS CASE
    WHEN measure = 'ease' THEN 'learned_terms'
    WHEN indexed THEN 'indexed_terms'
{% if is_current %}
    -- A current index holds the exact answer, as long as nothing digs below it.
    WHEN depth <= {{ state.index.k }} AND artist_boost = 0 AND {{ is_model(state.index.model) }}
        THEN 'indexed_terms'
{% endif %}
{% if deep_depth and not is_small %}
    -- Short of a large store, only one asker's plain Jaccard gains by bounds.
    WHEN coalesce(depth, 0) < {{ deep_depth }}
        AND {{ is_model(state.index.model) }}{{ "" if state.is_large else " AND question = 'one' AND " ~ IS_PLAIN }}
        THEN 'deep_sums'
{% endif %}
{% if not is_small %}
    -- These bounds hold for plain Jaccard only. Short of a large store, a batch gains more by sharing counts.
    WHEN {{ IS_PLAIN }} AND question IN {{ ["one", "many"][:2 if state.is_large else 1] | literal }}
        THEN CASE question WHEN 'one' THEN 'bounded_sums_of_one' ELSE 'bounded_sums' END
{% endif %}
{% if state.is_large %}
    WHEN question = 'one' THEN 'packed_terms'
    WHEN question = 'similar' THEN 'one_song_terms'
{% endif %}
    ELSE 'method_terms'
END;
