{% set built = state.followers %}
{% set is_stale = built and not state.has_followers(built.model) %}
{% set followers = (built.model if built else "none") ~ (", stale: built before the last plays" if is_stale else "") %}
-- What the store holds: one row per fact.
FROM (VALUES
    ('users', (SELECT count(*) FROM {{ store }}.users)::VARCHAR),
    ('songs', (SELECT count(*) FROM {{ store }}.song_counts WHERE listeners > 0)::VARCHAR),
    ('listens', (SELECT sum(listeners) FROM {{ store }}.song_counts)::VARCHAR),
    ('plays', (SELECT sum(list_sum(play_counts)) FROM {{ store }}.histories)::VARCHAR),
    ('songs_with_title', (SELECT count(title) FROM {{ store }}.catalogue JOIN {{ store }}.song_counts USING (song_key) WHERE listeners > 0)::VARCHAR),
    ('subset', {{ (state.subset or "none") | literal }}),
    ('default_model', {{ (state.default_model or "jaccard") | string | literal }}),
    ('index', {{ state.describe(state.index) | literal }}),
    ('weights', {{ state.describe(state.weights) | literal }}),
    ('next_model', {{ state.next_model_for({}) | string | literal }}),
    ('followers', {{ followers | literal }}),
    ('format_version', (SELECT format_version FROM songrec_store)::VARCHAR)
) AS facts (name, value)
