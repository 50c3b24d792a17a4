-- A setting as given, or else the measure's default. For EASE, that is the stored weights'.
{% for name in setting_ranges %}
CREATE OR REPLACE MACRO {{ store }}.{{ name }}_of(measure, given) AS coalesce(given, CASE measure
{% for measure, defaults in measures.items() if name in defaults %}
    WHEN '{{ measure }}' THEN {{ state.model_in({"measure": measure}).options()[name] }}
{% endfor %}
END)::DOUBLE;
{% endfor %}
