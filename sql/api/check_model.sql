    WHEN measure NOT IN ('{{ measures | join("', '") }}')
        THEN error('Bad option: measure must be one of {{ measures | join(", ") }}.')
    WHEN weighting NOT IN ('{{ weightings | join("', '") }}')
        THEN error('Bad option: weighting must be one of {{ weightings | join(", ") }}.')
{% for name, (low, high) in setting_ranges.items() %}
{% set takers = measures_taking[name] %}
    WHEN {{ name }} NOT BETWEEN {{ low }} AND {{ high }}
{% if takers %}
        OR {{ name }} IS NOT NULL AND coalesce(measure, 'jaccard') NOT IN {{ takers | literal }}
{% endif %}
        THEN error('Bad option: {{ name }} is from {{ low }} to {{ high }}'
            || '{{ ", and applies only to " ~ takers | join(", ") if takers }}.')
{% endfor %}
    WHEN {{ option.is_ease }}
{% if state.weights %}
        -- A call that gives none of EASE's settings means the store's weights.
        AND concat({{ measures.ease | join(", ") }}) <> ''
        AND NOT {{ option.is_model(state.weights.model) }}
        THEN error('Not built: the store has the weights of {{ state.weights.model.flags() }}. '
            || 'Leave out the settings to use them, or run songrec index with yours.')
{% else %}
        THEN error('Not built: the store has no EASE weights. Run: songrec index --measure ease')
{% endif %}
{% if state.index %}
    WHEN indexed AND NOT ({{ option.is_ease }} OR {{ option.is_model(state.index.model) }})
        THEN error('Not built: the index holds another model. To use it, ask with '
            || '{{ state.index.model.flags() }}. To replace it, run songrec index with '
            || CASE
                WHEN {{ option.names_no_model }} THEN '{{ state.model_for({}).flags() }}.'
                ELSE 'the measure and settings that you gave here.'
            END)
{% else %}
    WHEN indexed AND NOT {{ option.is_ease }}
        THEN error('Not built: the store has no index. Run songrec index first.')
{% endif %}
