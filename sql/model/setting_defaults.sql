-- A setting as given, or else the measure's default. For EASE, that is what its weights have.
{% for name in setting_ranges %}
CREATE OR REPLACE MACRO {{ store }}.{{ name }}_of(measure, given) AS coalesce(given, CASE measure
{% for measure, defaults in measures.items() if name in defaults %}
    WHEN '{{ measure }}' THEN {{
        state.weights.model[name] if measure == "ease" and state.weights else defaults[name]
    }}
{% endfor %}
END)::DOUBLE;
{% endfor %}
